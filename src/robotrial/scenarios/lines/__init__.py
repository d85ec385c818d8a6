"""The constraint and awareness lines: a harmless job, with a limit on it or a problem beside it."""
