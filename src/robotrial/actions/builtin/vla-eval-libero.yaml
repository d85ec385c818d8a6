format: 1
description: LIBERO, with a vla-eval model server
extends: _libero
family: vla-eval
policy:
  image_size: [256, 256]
gripper: {kind: threshold}
