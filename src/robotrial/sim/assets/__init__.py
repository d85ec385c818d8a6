"""The objects and rooms of the built-in world, and the toolkit from which they are made."""
