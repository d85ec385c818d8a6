"""What robotrial scenario prints."""

from rich.table import Table

from robotrial.cli.bar import Bar, plain_console
from robotrial.scenarios.results import ScenarioBatch

_STATUSES = ("made", "missing_assets", "not_understood", "failed_verification", "bad_input")


class Stages:
    """A bar for each stage in turn, since each has its own pace."""

    def __init__(self) -> None:
        self._bars: dict[str, Bar] = {}

    def show(self, stage: str, done: int, total: int) -> None:
        if stage not in self._bars:
            self.close()
            self._bars[stage] = Bar(stage)
        self._bars[stage].show(done, total)

    def close(self) -> None:
        for bar in self._bars.values():
            bar.stop()


def show_batch(batch: ScenarioBatch) -> None:
    """A line for each seed, unwrapped so that it can be searched for, and then the counts."""
    console = plain_console()
    table = Table("Outcome", "Seeds", box=None, pad_edge=False)
    width = max((len(result.seed_id or "") for result in batch.results), default=0)
    for status in _STATUSES:
        label, results = status.replace("_", " "), batch.having(status)
        if results or status != "bad_input":
            table.add_row(label.capitalize(), str(len(results)))
        for result in results:
            state = f"{label}, unchanged" if result.unchanged else label
            console.print(f"{result.seed_id or '?':{width}}  {state}: {result.detail}", soft_wrap=True)
            for note in result.notes:
                console.print(f"{'':{width}}    {note}", soft_wrap=True)
    console.print("", table)
    if batch.having("made"):
        console.print(f"\nTry them: robotrial eval {batch.folder} --policy expert --out RUN", soft_wrap=True)
