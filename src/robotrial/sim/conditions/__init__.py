"""Conditions, and the judge that follows them through an episode."""
