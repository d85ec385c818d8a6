"""The usual mistakes, each as the change to a preset that would mend it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any, get_args

import numpy as np

from robotrial.actions.absolute import Base, ToAbsolute
from robotrial.actions.conventions import Conventions
from robotrial.actions.matching import grippers_by_name
from robotrial.actions.normalization import MODE_FIELDS, NormMode
from robotrial.actions.presets import Preset
from robotrial.actions.relative import ToRelative
from robotrial.actions.rotations import SUFFIXES, find_rotations
from robotrial.core.policy import Reply
from robotrial.core.spec import Orientation, RotationFormat, Spec

PICTURE_TOPICS = FLIP, ORDER, COLOUR = "image flip", "camera order", "colour order"
GRIPPER, MODE, KEY = "gripper sign", "normalisation mode", "statistics key"

_MAX_CAMERAS_IN_EVERY_ORDER = 3
_NEAR_ZERO = 0.25
_FULL_STEP = re.compile(r"fraction of (?P<m>[\d.]+) m(?: and (?P<rad>[\d.]+) rad)?")
_ORIENTATIONS: dict[Orientation, str] = {
    "upright": "upright",
    "mirrored": "mirrored left to right",
    "upside_down": "flipped top to bottom",
    "turned": "turned by 180 degrees",
}


@dataclass(frozen=True, eq=False)
class Change:
    """Changes of one `topic` exclude each other. `words` say what the policy would then be taken to do."""

    topic: str
    words: str
    apply: Callable[[Preset], Preset]


Candidate = tuple[Change, ...]
"""In the order of `usual_suspects`. The empty one is the conventions as they were given."""


def starting_preset(conventions: Conventions) -> Preset:
    """The settled conventions as a preset that needs no option but the checkpoint to settle the same."""
    preset, normalizer = conventions.preset, conventions.action_normalizer
    normalization = preset.normalization
    if normalizer:
        settled = normalizer.normalization
        normalization = replace(normalization, mode=settled.mode, threshold=settled.threshold)
    return replace(
        preset,
        name="doctor.yaml",
        description="",
        environment=preset.environment or conventions.env,
        overrule=True,
        redraw=preset.redraw or not preset.name,
        unnorm_key=conventions.unnorm_key or preset.unnorm_key,
        normalization=normalization,
    )


def usual_suspects(given: Conventions, keys: Sequence[str], replies: Sequence[Reply]) -> list[Change]:
    """Those that could apply. `keys` name statistics, and `replies` are any that could be played as given.

    If there are none, the fault may be a width, so rotations of every width are suspected.
    """
    preset = starting_preset(given)
    modes, is_scaled = list(_modes(preset, given.env)), preset.action_scale != 1
    return [
        *_pictures(preset),
        *_grippers(given, replies),
        *_statistics(given, keys, replies),
        *modes,
        *[Change("action scale", "its actions need none", partial(replace, action_scale=1.0))] * is_scaled,
        *_rotations(preset, modes, any_width=not replies),
    ]


def chunks_of(replies: Sequence[Reply], conventions: Conventions) -> np.ndarray:
    """(N, A) rows in the policy's columns, un-normalised."""
    width, normalizer = len(conventions.spec.action.names), conventions.action_normalizer
    chunks = [np.empty((0, width))]
    for reply in replies:
        if reply.actions is not None:
            chunks.append(reply.actions)
        elif normalizer and reply.normalized_actions is not None:
            chunks.append(normalizer.unnormalize(reply.normalized_actions[:, :width]))
    return np.concatenate(chunks)


def _pictures(preset: Preset) -> Iterator[Change]:
    if not (spec := preset.spec).cameras:
        return
    for orientation, words in _ORIENTATIONS.items():
        if orientation != spec.image_orientation:
            turn = partial(_with_spec, image_orientation=orientation)
            yield Change(FLIP, f"it expects its pictures {words}", turn)
    present = preset.camera_order or spec.cameras
    for order in _orders(present):
        reorder = partial(replace, camera_order=() if order == spec.cameras else order)
        yield Change(ORDER, f"it expects the cameras in the order {', '.join(order)}", reorder)
    other: Any = "rgb" if preset.color_order == "bgr" else "bgr"
    yield Change(COLOUR, f"it expects {other.upper()}", partial(replace, color_order=other))


def _orders(cameras: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Every other order of a few cameras; of more, those with two of them swapped."""
    if len(cameras) <= _MAX_CAMERAS_IN_EVERY_ORDER:
        return [*permutations(cameras)][1:]
    swaps = ({one: other, other: one} for at, one in enumerate(cameras) for other in cameras[:at])
    return [tuple(swap.get(name, name) for name in cameras) for swap in swaps]


def _grippers(given: Conventions, replies: Sequence[Reply]) -> Iterator[Change]:
    if not (grippers := given.spec.action.grippers):
        return
    ends = grippers[0].closed, grippers[0].open
    values = chunks_of(replies, given)[:, [gripper.column for gripper in grippers]]
    is_signed = (values < -_NEAR_ZERO).any()
    choices = [ends]
    if {*ends} == {0, 1} and is_signed:
        choices = [(1, -1), (-1, 1), ends]
    elif {*ends} == {-1, 1} and values.size and not is_signed:
        shows_both_ends = values.min() < _NEAR_ZERO and values.max() > 1 - _NEAR_ZERO
        choices = [ends] * (not shows_both_ends) + [(1, 0), (0, 1)]
    for opens, closes in choices:
        words = f"it opens with {opens:g} and closes with {closes:g}"
        yield Change(GRIPPER, words, partial(_with_ends, opens=opens, closes=closes))


def _statistics(given: Conventions, keys: Sequence[str], replies: Sequence[Reply]) -> Iterator[Change]:
    normalizer = given.action_normalizer
    is_ours = not replies or any(reply.actions is None for reply in replies) or given.state_normalizer
    if normalizer and is_ours:
        for mode in MODE_FIELDS:
            if mode != normalizer.normalization.mode:
                yield Change(MODE, f"it was trained with {mode}", partial(_with_mode, mode=mode))
    for key in keys if given.unnorm_key else ():
        if key != given.unnorm_key:
            yield Change(KEY, f"it needs those of {key}", partial(replace, unnorm_key=key))


def _modes(preset: Preset, env: Spec) -> Iterator[Change]:
    change = partial(Change, "delta or absolute")
    action = preset.spec.action
    if preset.relative:
        if len(action.names) == len(env.action.names):
            plain = {"names": env.action.names, "units": env.action.units, "rotation": env.action.rotation}
            yield change(
                "its actions are changes", partial(_with_action, mode="delta", relative=None, **plain)
            )
    elif env.action.mode == "delta":
        if action.names == env.action.names and (relative := _to_relative(env)):
            targets = relative.targets(env.action, "m and rad")
            absolute = {"names": targets.names, "mode": targets.mode, "units": targets.units}
            yield change(
                "its actions are poses to reach", partial(_with_action, relative=relative, **absolute)
            )
    else:
        if preset.absolute:
            yield change("its actions are targets", partial(_with_action, mode="absolute", absolute=None))
        grippers = grippers_by_name(action)
        state = tuple(name if name in env.state and name not in grippers else None for name in action.names)
        for base in get_args(Base) if preset.absolute or any(state) else ():
            step = replace(preset.absolute, base=base) if preset.absolute else ToAbsolute(base, state)
            if step != preset.absolute:
                yield change(f"its {step.describe()}", partial(_with_action, mode="delta", absolute=step))


def _to_relative(env: Spec) -> ToRelative | None:
    """Where the units say how far a step is, and each of dx, drx and so on has one value in the state."""
    if not (full := _FULL_STEP.fullmatch(env.action.units)):
        return None
    state, unit = [], []
    for name in env.action.names:
        kind = "rad" if name.startswith("dr") else "m"
        found = [each for each in env.state if each.endswith(f"_{name[1:]}_{kind}")]
        if len(found) != 1 or not full[kind]:
            break
        state += found
        unit.append(float(full[kind]))
    return ToRelative(tuple(state), tuple(unit)) if state else None


def _rotations(preset: Preset, modes: Sequence[Change], any_width: bool) -> Iterator[Change]:
    """An action's rotation may only come to have a name with one of `modes`."""
    actions = [each.spec.action.names for each in (preset, *(mode.apply(preset) for mode in modes))]
    sides = (("state", [preset.spec.state], _with_state_rotation), ("action", actions, _with_action_rotation))
    for side, namings, apply in sides:
        formats = [rotation.format for names in namings for rotation in find_rotations(names).values()]
        for form, endings in SUFFIXES.items() if formats else ():
            if form != formats[0] and (any_width or len(endings) == len(SUFFIXES[formats[0]])):
                yield Change(f"{side} rotation", f"its format is {form}", partial(apply, form=form))


def _with_spec(preset: Preset, **fields: Any) -> Preset:
    return replace(preset, spec=replace(preset.spec, **fields))


def _with_action(preset: Preset, /, **fields: Any) -> Preset:
    """`fields` are the action's, or the steps that must change along with it."""
    steps = {name: fields.pop(name) for name in ("absolute", "relative") if name in fields}
    return replace(preset, spec=replace(preset.spec, action=replace(preset.spec.action, **fields)), **steps)


def _with_ends(preset: Preset, opens: float, closes: float) -> Preset:
    grippers = [replace(gripper, open=opens, closed=closes) for gripper in preset.spec.action.grippers]
    return _with_action(preset, grippers=grippers)


def _with_mode(preset: Preset, mode: NormMode) -> Preset:
    return replace(preset, normalization=replace(preset.normalization, mode=mode))


def _with_state_rotation(preset: Preset, form: RotationFormat) -> Preset:
    return _with_spec(preset, state=_renamed(preset.spec.state, form))


def _with_action_rotation(preset: Preset, form: RotationFormat) -> Preset:
    action = preset.spec.action
    if (names := _renamed(action.names, form)) == action.names:
        return preset
    grippers = [replace(each, column=names.index(name)) for name, each in grippers_by_name(action).items()]
    return _with_action(preset, names=names, grippers=grippers, rotation=form)


def _renamed(names: tuple[str, ...], form: RotationFormat) -> tuple[str, ...]:
    renamed = list(names)
    for prefix, rotation in reversed(find_rotations(names).items()):
        renamed[rotation.columns] = [prefix + ending for ending in SUFFIXES[form]]
    return tuple(renamed)
