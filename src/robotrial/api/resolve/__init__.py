"""Turning the SUITE and POLICY of a command into what can be played."""
