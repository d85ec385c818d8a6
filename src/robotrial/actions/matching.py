"""Comparing specs. A difference is either one that `Conventions` converts, or is listed here."""

from dataclasses import fields
from typing import Any

from robotrial.actions.presets import Preset
from robotrial.core.spec import Gripper, Spec


def grippers_by_name(spec: Spec) -> dict[str, Gripper]:
    return {spec.action.names[gripper.column]: gripper for gripper in spec.action.grippers}


def unconvertible(preset: Preset, env: Spec) -> list[str]:
    """Each difference between the policy's side and the environment's that no step converts."""
    policy = preset.spec
    found = []

    def differ(field: str, policy_value: Any, env_value: Any) -> None:
        found.append(f"{field}: the policy has {policy_value!r}, the environment {env_value!r}")

    for field in ("cameras", "state"):
        if not set(getattr(policy, field)) <= set(getattr(env, field)):
            differ(field, getattr(policy, field), getattr(env, field))
    if set(policy.action.names) != set(env.action.names):
        differ("action.names", policy.action.names, env.action.names)
    elif grippers_by_name(policy).keys() != grippers_by_name(env).keys():
        differ("action.grippers", tuple(grippers_by_name(policy)), tuple(grippers_by_name(env)))
    for field in ("units", "rotation", "control_hz"):
        if getattr(policy.action, field) != getattr(env.action, field):
            differ(f"action.{field}", getattr(policy.action, field), getattr(env.action, field))

    mode = "absolute" if preset.absolute else policy.action.mode
    if mode != env.action.mode:
        differ("action.mode", mode, env.action.mode)
    if preset.absolute and not set(preset.absolute.state) <= {*env.state, None}:
        differ("absolute.state", preset.absolute.state, env.state)
    return found


def contradictions(declared: Spec, preset: Preset) -> list[str]:
    """Where a policy's own spec and a preset disagree. One with no cameras or no state ignores them."""
    ignored = {"action"} if declared.state else {"action", "state"}
    if not declared.cameras:
        ignored |= {"cameras", "image_size", "image_orientation"}
    return [
        f"{prefix}{name}: the policy declares {getattr(ours, name)!r}, the preset {getattr(theirs, name)!r}"
        for prefix, ours, theirs in (
            ("", declared, preset.spec),
            ("action.", declared.action, preset.spec.action),
        )
        for name in (field.name for field in fields(ours))
        if name not in ignored and getattr(ours, name) != getattr(theirs, name)
    ]
