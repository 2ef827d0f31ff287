"""Build the node trees that show our results, and that need no add-on afterwards."""
