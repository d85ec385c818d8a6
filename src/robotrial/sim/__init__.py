"""The built-in world: robots, objects, tasks, and the rules that judge them."""
