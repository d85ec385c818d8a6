"""The report of a run: its HTML page, and its episodes as CSV."""
