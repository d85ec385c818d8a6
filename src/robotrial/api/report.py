"""Write a run's report again."""

from os import PathLike
from pathlib import Path

from robotrial.api.arguments import read_destination
from robotrial.core.errors import ConfigError
from robotrial.evaluation.collector import collector_paused
from robotrial.evaluation.folder import read_run
from robotrial.reporting.html import PAGE_NAME, write_page
from robotrial.reporting.rows import rows_of
from robotrial.reporting.spreadsheet import write_csv


@collector_paused()
def report(run: str | PathLike[str], csv: str | PathLike[str] | None = None) -> Path:
    """Write `report.html` in the folder `run`, and return its path. With `csv`, export the episodes too.

    The run may be going on. Nothing else in its folder is changed.
    """
    record = read_run(run)
    rows = rows_of(record)
    if csv is not None:
        file = read_destination("csv", csv)
        is_taken = file.exists() or file.resolve().is_relative_to(record.root.resolve())
        if (is_taken and file.suffix.lower() != ".csv") or (file.exists() and not file.is_file()):
            raise ConfigError(f"--csv is {csv}. Give the name of a file that ends in .csv.")
        write_csv(file, rows)
    write_page(record, record.summary(), rows)
    return record.root / PAGE_NAME
