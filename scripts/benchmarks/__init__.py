"""The cases that scripts/benchmark.py times."""
