"""What the commands that play and keep a run share."""
