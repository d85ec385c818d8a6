"""Join the shards of a run."""

from collections.abc import Iterable
from os import PathLike

from robotrial.api.arguments import read_path
from robotrial.api.running.playing import publishing
from robotrial.core.errors import ConfigError
from robotrial.evaluation.collector import collector_paused
from robotrial.evaluation.folder import open_run, read_run
from robotrial.evaluation.runner import EvalListener
from robotrial.evaluation.scores import Summary
from robotrial.evaluation.shards import check_destination, take_in, whole_run


@collector_paused()
def merge(shards: Iterable[str | PathLike[str]], out: str | PathLike[str]) -> Summary:
    """Copy the run folders `shards` into `out`, which is then as if it had been played in one piece.

    Nothing is written unless they hold every episode exactly once.
    """
    if isinstance(shards, str | PathLike) or not (parts := [*map(read_run, shards)]):
        raise ConfigError("Give a list of the shards' folders.")
    root, whole = read_path("out", out), whole_run(parts)
    if (root / "run.json").is_file():
        check_destination(read_run(root), parts)
    with open_run(root, whole) as folder, publishing(folder, EvalListener()):
        for part in parts:
            take_in(folder, part)
    return folder.summary()
