"""Policies that run in this process: the built-in ones, and users' own models."""
