"""The one file that StarVLA's loader needs beside a LeRobot dataset."""

from typing import Any

from robotrial.data.names import ACTION, STATE, camera_of
from robotrial.data.schema import Schema

MODALITY = "meta/modality.json"
CACHES = ("meta/stats_gr00t.json", "meta/steps_data_index.pkl")
"""The loader makes these when they are missing, and would go on using them after episodes are added."""


def modality(schema: Schema) -> dict[str, Any]:
    """A key for each column, such as `action.x`, and for each camera, such as `video.head_cam_h`."""
    actions = _columns(schema, ACTION)
    if schema.spec:
        grippers = [gripper.column for gripper in schema.spec.action.grippers]
        for name, column in actions.items():
            column["absolute"] = column["start"] in grippers or not schema.spec.action.is_change(name)
    return {
        "state": _columns(schema, STATE),
        "action": actions,
        "video": {
            camera_of(key): {"original_key": key} for key, it in schema.pictures.items() if not it.is_depth
        },
        "annotation": {"human.action.task_description": {"original_key": "task_index"}},
    }


def _columns(schema: Schema, key: str) -> dict[str, dict[str, Any]]:
    if key not in schema.features:
        return {}
    feature = schema.features[key]
    names = feature.names or map(str, range(feature.shape[0]))
    return {name: {"start": index, "end": index + 1, "original_key": key} for index, name in enumerate(names)}
