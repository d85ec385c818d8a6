"""Recording the expert in the built-in world."""
