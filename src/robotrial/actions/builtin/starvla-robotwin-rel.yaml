format: 1
description: RoboTwin or DOMINO, with a StarVLA model trained with action_mode rel
extends: starvla-robotwin-delta
absolute: {base: current_state}
