"""Finding out why a policy scores badly, and the preset with which it does not."""
