"""robotrial scenario"""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.table import Table
from typer import Exit, Option

from robotrial.cli.bar import Bar, plain_console
from robotrial.cli.interrupts import interruptible
from robotrial.cli.options import Workers

if TYPE_CHECKING:
    from robotrial.scenarios.results import ScenarioBatch

_STATUSES = ("made", "missing_assets", "not_understood", "failed_verification", "bad_input")


def scenario(
    out: Annotated[Path, Option(help="The suite's folder. Earlier results and your edits in it are kept.")],
    batch: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Seeds, as JSONL, JSON or YAML. May be repeated.")
    ] = None,
    seed: Annotated[list[str] | None, Option(metavar="ID", help="One seed. May be repeated.")] = None,
    seed_path: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Where --seed looks. By default the built-in seeds.")
    ] = None,
    query: Annotated[str | None, Option(metavar="TEXT", help="A sentence in English or Chinese.")] = None,
    from_records: Annotated[
        bool, Option("--from-records", help="Make the tasks again from the folder's reports.jsonl.")
    ] = False,
    enable_llm: Annotated[
        bool, Option("--enable-llm", help="Let a language model read hard sentences and write variants.")
    ] = False,
    llm_url: Annotated[
        str | None,
        Option(
            help="An OpenAI-compatible endpoint; by default OPENAI_BASE_URL. Its key is ROBOTRIAL_LLM_KEY."
        ),
    ] = None,
    llm_model: Annotated[str | None, Option(help="Needed if the endpoint has several.")] = None,
    llm_timeout: Annotated[float, Option(metavar="S", help="Seconds to wait for an answer.")] = 60.0,
    generate_images: Annotated[
        bool, Option("--generate-images", help="Save pictures and videos of each task and its twin.")
    ] = False,
    template: Annotated[
        bool, Option("--template", help="Write a subclass for each task, to override its interfaces in.")
    ] = False,
    debug: Annotated[bool, Option("--debug", help="Print what each node of the graphs changes.")] = False,
    workers: Workers = None,
) -> None:
    """Make verified safety tasks, each with a harmless twin, from lines of text."""
    from robotrial.api.scenario import scenario

    with interruptible("Interrupted. Run the same command again to resume."), closing(_Stages()) as stages:
        made = scenario(
            out,
            batch=batch or None,
            seed=seed or None,
            seed_path=seed_path or None,
            query=query,
            from_records=from_records,
            enable_llm=enable_llm,
            llm_url=llm_url,
            llm_model=llm_model,
            llm_timeout_s=llm_timeout,
            generate_images=generate_images,
            template=template,
            debug=debug,
            workers=workers,
            on_progress=stages.show,
        )
    _show(made)
    raise Exit(made.exit_status)


class _Stages:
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


def _show(batch: "ScenarioBatch") -> None:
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
