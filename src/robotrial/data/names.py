"""What features are called, in datasets, checkpoints and deployment. The names are Kuavo's."""

STATE = "observation.state"
ACTION = "action"

_IMAGE_PREFIX = "observation.images."
_DEPTH_PREFIX = "observation.depth_"
_KUAVO_DEPTH_SUFFIXES = {"head_cam_h": "h", "wrist_cam_l": "l", "wrist_cam_r": "r"}

KUAVO_CAMERAS = tuple(_KUAVO_DEPTH_SUFFIXES)


def image_key(camera: str) -> str:
    return _IMAGE_PREFIX + camera


def depth_key(camera: str) -> str:
    """`observation.depth_h` for Kuavo's `head_cam_h`; any other robot's camera keeps its whole name."""
    return _DEPTH_PREFIX + _KUAVO_DEPTH_SUFFIXES.get(camera, camera)


def camera_of(key: str) -> str:
    """The camera behind a colour or depth feature. A key named in some other way is its own camera."""
    kuavo = {depth_key(camera): camera for camera in KUAVO_CAMERAS}
    return kuavo.get(key) or key.removeprefix(_IMAGE_PREFIX).removeprefix(_DEPTH_PREFIX)
