format: 1
description: LIBERO-plus, with a StarVLA model
extends: starvla-libero
resize: area
