"""Vector machine code through llvmlite."""
