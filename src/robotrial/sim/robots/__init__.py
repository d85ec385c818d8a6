"""The robots: their dimensions, their looks and their controllers."""
