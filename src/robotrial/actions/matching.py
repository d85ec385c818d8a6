"""Comparing specs. A difference is either one that `Conventions` converts, or is listed here."""

from dataclasses import fields
from typing import Any

from robotrial.actions.columns import ColumnMap
from robotrial.actions.presets import Preset
from robotrial.actions.rotations import find_rotations
from robotrial.core.spec import ActionSpec, Gripper, Spec


def grippers_by_name(action: ActionSpec) -> dict[str, Gripper]:
    return {action.names[gripper.column]: gripper for gripper in action.grippers}


def unconvertible(preset: Preset, env: Spec) -> list[str]:
    """Each difference between the policy's side and the environment's that no step converts."""
    if preset.relative and (problem := _unfit_for_changes(preset.relative.state, env)):
        return [f"relative: {problem}"]
    policy, ours, theirs = preset.spec, preset.spec.action, preset.steered(env)
    found = []

    def differ(field: str, policy_value: Any, env_value: Any) -> None:
        found.append(f"{field}: the policy has {policy_value!r}, the environment {env_value!r}")

    if not set(policy.cameras) <= set(env.cameras):
        differ("cameras", policy.cameras, env.cameras)
    if not set(policy.depth_cameras) <= set(env.depth_cameras):
        differ("depth_cameras", policy.depth_cameras, env.depth_cameras)
    if ColumnMap(env.state, policy.state).missing:
        differ("state", policy.state, env.state)
    if ColumnMap(ours.names, theirs.names).missing or ColumnMap(theirs.names, ours.names).missing:
        differ("action.names", ours.names, theirs.names)
    elif grippers_by_name(ours).keys() != grippers_by_name(theirs).keys():
        differ("action.grippers", tuple(grippers_by_name(ours)), tuple(grippers_by_name(theirs)))
    for field in ("units", "control_hz"):
        if getattr(ours, field) != getattr(theirs, field):
            differ(f"action.{field}", getattr(ours, field), getattr(theirs, field))
    if ours.rotation != theirs.rotation and not (_names_its_rotation(ours) and _names_its_rotation(theirs)):
        differ("action.rotation", ours.rotation, theirs.rotation)

    mode = "absolute" if preset.absolute else ours.mode
    if mode != theirs.mode:
        differ("action.mode", mode, theirs.mode)
    elif not preset.absolute and set(ours.except_for) != set(theirs.except_for):
        differ("action.except_for", ours.except_for, theirs.except_for)
    if preset.absolute and not set(preset.absolute.state) <= {*env.state, None}:
        differ("absolute.state", preset.absolute.state, env.state)
    has_angles = all(len(theirs.names[columns]) == 3 for _, columns in find_rotations(theirs.names).values())
    is_scalable = (
        theirs.mode == "delta" and has_angles and theirs.rotation in (None, "axis_angle", "euler_xyz")
    )
    if preset.action_scale != 1 and not is_scalable:
        found.append("action_scale: only changes of position and angle can be scaled")
    return found


def _unfit_for_changes(state: tuple[str, ...], env: Spec) -> str | None:
    changed = env.action.names[: len(state)]
    if len(changed) < len(state) or not all(map(env.action.is_change, changed)):
        return f"the environment's action does not start with {len(state)} changes"
    if missing := ColumnMap(env.state, state).missing:
        return f"the environment's state has no {', '.join(missing)}"
    return None


def _names_its_rotation(action: ActionSpec) -> bool:
    """Whether its columns' names bear out its `rotation`, or are all that tells it."""
    named = {rotation.format for rotation in find_rotations(action.names).values()}
    return bool(named) and action.rotation in (None, *named)


def contradictions(declared: Spec, preset: Preset) -> list[str]:
    """Where a policy's own spec and a preset disagree. One with no cameras or no state ignores them."""
    ignored = {"action"} if declared.state else {"action", "state"}
    if not declared.cameras:
        ignored |= {"cameras", "image_size", "image_orientation", "depth_cameras"}
    return [
        f"{prefix}{name}: the policy declares {getattr(ours, name)!r}, the preset {getattr(theirs, name)!r}"
        for prefix, ours, theirs in (
            ("", declared, preset.spec),
            ("action.", declared.action, preset.spec.action),
        )
        for name in (field.name for field in fields(ours))
        if name not in ignored and getattr(ours, name) != getattr(theirs, name)
    ]
