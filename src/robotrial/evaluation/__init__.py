"""Playing episodes on worker processes, and keeping and scoring what came of them."""
