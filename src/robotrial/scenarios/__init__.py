"""From a line of text to a verified safety task."""
