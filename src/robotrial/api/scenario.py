"""From lines of text to verified safety tasks."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from os import PathLike
from pathlib import Path

from robotrial.api.arguments import read_count, read_path, read_timeout
from robotrial.core.errors import ConfigError
from robotrial.core.files import locked_folder
from robotrial.core.imports import require_extra
from robotrial.evaluation.machine import default_workers
from robotrial.models.language.client import LanguageModel
from robotrial.models.language.failures import EndpointError
from robotrial.scenarios.advisor import Advisor
from robotrial.scenarios.folder import CACHE, REPORTS
from robotrial.scenarios.results import ScenarioBatch, SeedResult
from robotrial.scenarios.seed import seed_from_query
from robotrial.scenarios.seed_file import SeedBatch, read_seeds
from robotrial.sim.task_folders import SUFFIXES

_Path = str | PathLike[str]
_BUILT_IN_SEEDS = Path(__file__).parents[1] / "scenarios" / "seeds"
_WORKER_MEMORY_BYTES = 10**9


def scenario(
    out: _Path,
    *,
    batch: _Path | Iterable[_Path] | None = None,
    seed: str | Iterable[str] | None = None,
    seed_path: _Path | Iterable[_Path] | None = None,
    query: str | None = None,
    from_records: bool = False,
    enable_llm: bool = False,
    llm_url: str | None = None,
    llm_model: str | None = None,
    llm_timeout_s: float = 60.0,
    generate_images: bool = False,
    template: bool = False,
    debug: bool = False,
    workers: int | None = None,
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> ScenarioBatch:
    """Make a verified task with a harmless twin of each seed, and add it to the suite in `out`.

    The seeds are those of the files `batch`; or those with the ids `seed` in `seed_path`, by default the
    built-in ones; or the sentence `query`. `from_records` takes the folder's records, as they are edited.
    A seed that gives no task raises nothing: its result says why.
    """
    require_extra("scenarios", "langgraph")
    from robotrial.scenarios.batch import Batch

    root = read_path("out", out)
    workers = read_count("workers", workers) or default_workers(_WORKER_MEMORY_BYTES)
    sources = {"--batch": batch, "--seed": seed, "--query": query, "--from-records": from_records or None}
    if sum(each is not None for each in sources.values()) != 1:
        raise ConfigError(f"Give exactly one of {', '.join(sources)}.")
    if seed_path is not None and seed is None:
        raise ConfigError("--seed-path is where --seed looks. To make all of a file's seeds, use --batch.")
    if not enable_llm and (llm_url or llm_model):
        raise ConfigError("A language model is named, but not enabled. Add --enable-llm.")
    if from_records and not (root / REPORTS).is_file():
        raise ConfigError(f"There is no {REPORTS} in {root}. Give the --out of an earlier batch.")
    files = _paths(batch) or _paths(seed_path) or (sorted(_BUILT_IN_SEEDS.glob("*.jsonl")) if seed else [])
    if clash := next((file for file in files if _is_in_the_way(file, root)), None):
        raise ConfigError(
            f"{clash} lies in --out, where it would be taken for a task. Move it, or choose another --out."
        )
    chosen = None if from_records else _choose_seeds(files, seed, query)
    with ExitStack() as stack:
        advisor = None
        if enable_llm:
            model = stack.enter_context(closing(_language_model(llm_url, llm_model, llm_timeout_s, root)))
            with suppress(EndpointError):  # Each seed's audit will say so.
                _ = model.name  # Refuses now an endpoint with several models, none of them named.
            advisor = Advisor(model)
        stack.enter_context(locked_folder(root))
        origin = tuple(file.name for file in files)
        job = Batch(root, origin, advisor, workers, template, generate_images, debug, on_progress)
        results = job.run(chosen.seeds if chosen else None)
    bad = [
        SeedResult(each.seed_id, "bad_input", each.message) for each in (chosen.problems if chosen else ())
    ]
    return ScenarioBatch(root, (*bad, *results))


def _paths(given: _Path | Iterable[_Path] | None) -> list[Path]:
    listed = [given] if isinstance(given, str | PathLike) else given or ()
    return [Path(each).expanduser() for each in listed]


def _is_in_the_way(file: Path, root: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and file.resolve().parent == root.resolve()


def _choose_seeds(files: list[Path], ids: str | Iterable[str] | None, query: str | None) -> SeedBatch:
    if query is not None:
        return SeedBatch((seed_from_query(query),), ())
    if not files:
        raise ConfigError("The list of files or of ids is empty. Name one or more.")
    found = read_seeds(*files)
    if ids is None:
        return found
    return SeedBatch(tuple(found.find(each) for each in ([ids] if isinstance(ids, str) else ids)), ())


def _language_model(url: str | None, name: str | None, timeout_s: float, root: Path) -> LanguageModel:
    if not (address := url or os.environ.get("OPENAI_BASE_URL")):
        raise ConfigError(
            "--enable-llm needs an endpoint. Give --llm-url, such as http://127.0.0.1:8000/v1, or set "
            "OPENAI_BASE_URL."
        )
    return LanguageModel(address, name, timeout_s=read_timeout(timeout_s), cache=root / CACHE / "answers")
