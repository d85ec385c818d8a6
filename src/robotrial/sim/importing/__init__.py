"""Turning a user's OBJ or MJCF into an asset. It needs the `assets` extra."""
