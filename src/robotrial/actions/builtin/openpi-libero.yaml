format: 1
description: LIBERO, with an openpi model
extends: _libero
family: openpi
resize: pad
normalization: {rule: openpi}
schedule: {rows: 5}
