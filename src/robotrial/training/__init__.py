"""Training policies from datasets."""
