"""Cues: where the things that matter are, as the simulator knows it. They are taught, and never shown.

A frame has `SLOTS` things, in the order in which the expert's skills name them.
"""

SLOTS = 4

PRESENT = "cue.present"
"""(SLOTS,) 1 where the slot has a thing."""
HELD = "cue.held"
"""(SLOTS * arms,) 1 where that arm holds it."""
OFFSET = "cue.offset_m"
"""(SLOTS * arms * 3,) from each hand to its centre, along the world's axes."""
PLACE = "cue.place"
"""(cameras * SLOTS * 2,) its centre across and down each picture, from -1 to 1, or `OUT_OF_VIEW`."""

OUT_OF_VIEW = 2.0
CUES = (PRESENT, HELD, OFFSET, PLACE)
