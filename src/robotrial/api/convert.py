"""robotrial.convert"""

from collections.abc import Sequence
from os import PathLike

from robotrial.api.arguments import read_count, read_path
from robotrial.core.errors import ConfigError
from robotrial.core.imports import require_extra
from robotrial.evaluation.machine import default_workers
from robotrial.kuavo.convert_config import read_convert_config
from robotrial.kuavo.report import Conversion, ConvertListener

_WORKER_MEMORY_BYTES = 500 << 20


def convert(
    config: str | PathLike[str] | None = None,
    overrides: Sequence[str] = (),
    *,
    overwrite: bool = False,
    workers: int | None = None,
    listener: ConvertListener | None = None,
) -> Conversion:
    """Convert Kuavo's rosbags to a LeRobot dataset, or resume doing so.

    `config` is Kuavo's YAML file, and `overrides` are such as "dataset.which_arm=left". A bag that cannot be
    converted raises nothing: it is among the result's `skipped`, with the reason.
    """
    if config is None and not overrides:
        raise ConfigError("Give --config, with Kuavo's KuavoRosbag2Lerobot.yaml or a file like it.")
    require_extra("data", "rosbags", "pyarrow")
    from robotrial.kuavo.conversion import convert_bags

    settings = read_convert_config(None if config is None else read_path("config", config), overrides)
    workers = read_count("workers", workers) or default_workers(_WORKER_MEMORY_BYTES)
    return convert_bags(settings, overwrite, workers, listener or ConvertListener())
