format: 1
description: DOMINO, with a StarVLA model that gives joint targets and sees no history
extends: starvla-robotwin
