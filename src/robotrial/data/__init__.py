"""Datasets of demonstrations."""
