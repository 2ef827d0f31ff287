"""Targets for traced functions: NumPy, machine code and shader text. They know no noise."""
