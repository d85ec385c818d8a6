"""The types that every other package shares, and the errors. NumPy only."""
