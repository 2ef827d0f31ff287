"""Results that follow their recipes: one scheduler, and a file for each kind of result."""
