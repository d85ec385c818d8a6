"""What can be told from the first episodes: of the installation, the server, the specs and the statistics."""

import platform
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import Literal

import numpy as np

from robotrial.actions.checkpoint import Checkpoint
from robotrial.actions.conventions import Conventions
from robotrial.actions.normalization import MODE_FIELDS
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Reply
from robotrial.diagnosis.findings import Check
from robotrial.diagnosis.heats import Trial
from robotrial.diagnosis.search import successes
from robotrial.diagnosis.suspects import GRIPPER, KEY, MODE, chunks_of
from robotrial.version import __version__

_STANDARD_SCORES = 3
_SLACK, _MIN_SLACK = 0.1, 0.01
"""How far past a range a value may be: as a share of the range, and at least."""
_MANY = 0.2
_PAST_NORMALIZED = 1.2
_MAX_NAMES = 6


def check_versions(versions: Mapping[str, str]) -> Check:
    known = {"robotrial": __version__, "Python": platform.python_version(), **versions}
    return Check("installation", ", ".join(f"{name} {number}" for name, number in known.items()))


def check_expert(trials: Sequence[Trial]) -> Check:
    words = f"its own expert succeeds in {successes(trials)} of {len(trials)}"
    if successes(trials):
        return Check("simulator", words)
    error = next((trial.error for trial in trials if trial.error), "")
    return Check(
        "simulator", f"{words}, so the task or the installation may be at fault. {error}".strip(), True
    )


def check_pictures(trials: Sequence[Trial]) -> Iterator[Check]:
    for camera, picture in next(
        (each.observations[0].images for each in trials if each.observations), {}
    ).items():
        if not np.ptp(picture):
            yield Check("pictures", f"{camera} is blank. Try the other --renderer", True)


def check_replies(trials: Sequence[Trial]) -> Iterator[Check]:
    replies = [reply for trial in trials for reply in trial.replies]
    chunks = [(key, chunk) for reply in replies for key, chunk in _chunks(reply).items() if chunk is not None]
    if chunks:
        kinds = " and ".join(dict.fromkeys(f"`{key}`" for key, _ in chunks))
        wait_ms = 1000 * median(reply.round_trip_s for reply in replies)
        yield Check("replies", f"{kinds} of shape {chunks[0][1].shape}, in {wait_ms:.3g} ms each")
    if refusals := [reply.refusal for reply in replies if reply.refusal is not None]:
        yield Check("replies", f"it refuses in {len(refusals)} of {len(trials)}: {refusals[0]:.200}", True)
    for error, times in Counter(trial.error for trial in trials if trial.error).most_common(2):
        yield Check("replies", f"{times} of {len(trials)} episodes end in an error: {error:.300}", True)


def check_gripper(conventions: Conventions, trials: Sequence[Trial]) -> Iterator[Check]:
    """Nearly every demonstration starts with an open hand."""
    chunks = [chunks_of(trial.replies[:1], conventions) for trial in trials if not trial.error]
    if not (firsts := [chunk[0] for chunk in chunks if len(chunk)]):
        return
    action = conventions.spec.action
    for gripper in action.grippers:
        values = np.array(firsts)[:, gripper.column]
        closings = int((abs(values - gripper.closed) < abs(values - gripper.open)).sum())
        if closings > len(firsts) / 2:
            name = action.names[gripper.column]
            words = (
                f"its first action closes {name} in {closings} of {len(firsts)}, as if the sign were wrong"
            )
            yield Check("replies", words, True, GRIPPER)


def check_statistics(
    checkpoint: Checkpoint | None, conventions: Conventions, trials: Sequence[Trial], replies: Sequence[Reply]
) -> Iterator[Check]:
    """Only the starts' states are judged, since a policy that is lost takes the robot anywhere."""
    key = conventions.unnorm_key or (checkpoint and next(iter(checkpoint.datasets)))
    if not (checkpoint and key):
        yield Check("statistics", "not checked, since there is no --checkpoint")
        return
    spec, normalizer = conventions.spec, conventions.action_normalizer
    firsts = [trial.observations[0].state for trial in trials if trial.observations]
    if states := [state for state in firsts if state is not None]:
        scaler = conventions.state_normalizer
        raw = scaler.unnormalize(np.array(states)) if scaler else np.array(states)
        yield _check_range(checkpoint, key, "state", spec.state, raw)
    if len(chunks := chunks_of(replies, conventions)):
        yield _check_range(checkpoint, key, "action", spec.action.names, chunks)
    normalized = [each.normalized_actions.ravel() for each in replies if each.normalized_actions is not None]
    if normalizer and normalized and (mode := normalizer.normalization.mode) != "mean_std":
        share = np.mean(abs(np.concatenate(normalized)) > _PAST_NORMALIZED)
        if share > _MANY / 4:
            words = (
                f"{share:.0%} of its normalised values are well outside [-1, 1], which {mode} rarely gives"
            )
            yield Check("statistics", words, True, MODE)


def _chunks(reply: Reply) -> dict[str, np.ndarray | None]:
    return {"actions": reply.actions, "normalized_actions": reply.normalized_actions}


def _check_range(
    checkpoint: Checkpoint, key: str, part: Literal["action", "state"], names: Sequence[str], rows: np.ndarray
) -> Check:
    try:
        strays = _strays(checkpoint, key, part, rows)
    except ConfigError as error:
        return Check("statistics", f"the {part}s cannot be checked. {error}", True)
    if not strays:
        return Check("statistics", f"the {part}s lie within those of {key}")
    listed = "; ".join(f"{names[column]} {words}" for column, words in [*strays.items()][:_MAX_NAMES])
    fitting = [other for other in checkpoint.datasets if _fits(checkpoint, other, part, rows)]
    hint = f". They fit {', '.join(fitting[:_MAX_NAMES])}" if fitting and part == "state" else ""
    return Check(
        "statistics", f"the {part}s lie outside those of {key}: {listed}{hint}", True, KEY if hint else None
    )


def _fits(checkpoint: Checkpoint, key: str, part: Literal["action", "state"], rows: np.ndarray) -> bool:
    try:
        return not _strays(checkpoint, key, part, rows)
    except ConfigError:
        return False


def _strays(
    checkpoint: Checkpoint, key: str, part: Literal["action", "state"], rows: np.ndarray
) -> dict[int, str]:
    """The columns with many values outside the training data's range, each in words."""
    low, high = _range(checkpoint, key, part, rows.shape[1])
    slack = np.maximum(_SLACK * (high - low), _MIN_SLACK)
    outside = np.maximum(low - rows, rows - high) - slack
    furthest = rows[outside.argmax(axis=0), range(len(low))]
    return {
        column: f"reaches {furthest[column]:.3g}, against {low[column]:.3g} to {high[column]:.3g}"
        for column in np.flatnonzero((outside > 0).mean(axis=0) > _MANY).tolist()
    }


def _range(
    checkpoint: Checkpoint, key: str, part: Literal["action", "state"], width: int
) -> tuple[np.ndarray, np.ndarray]:
    """From the first kind of statistics that is there."""
    errors = []
    for mode, names in MODE_FIELDS.items():
        try:
            found = checkpoint.statistics(key, part, mode, width)
        except ConfigError as error:
            errors.append(error)
            continue
        first, second = (np.array(getattr(found, name)) for name in names)
        reach = _STANDARD_SCORES * second
        return (first - reach, first + reach) if mode == "mean_std" else (first, second)
    raise errors[0]
