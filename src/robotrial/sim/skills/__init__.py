"""Skills, and the expert that runs them."""
