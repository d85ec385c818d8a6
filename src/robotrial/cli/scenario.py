"""robotrial scenario"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from robotrial.cli.interrupts import interruptible
from robotrial.cli.options import Workers


def scenario(
    out: Annotated[
        Path, Option(metavar="DIR", help="The suite's folder. Earlier results and your edits in it are kept.")
    ],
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
            metavar="URL",
            help="An OpenAI-compatible endpoint; by default OPENAI_BASE_URL. Its key is ROBOTRIAL_LLM_KEY.",
        ),
    ] = None,
    llm_model: Annotated[
        str | None, Option(metavar="NAME", help="Needed if the endpoint has several.")
    ] = None,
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
    from robotrial.cli.scenario_display import Stages, show_batch

    with interruptible("Interrupted. Run the same command again to resume."), closing(Stages()) as stages:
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
    show_batch(made)
    raise Exit(made.exit_status)
