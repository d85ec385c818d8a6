"""Whether one run is better than another, from the same starts."""
