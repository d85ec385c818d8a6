"""A planner's answers over a run: how many there were of each kind, and the means of VLABench's scores."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean

from robotrial.core.episode import Episode
from robotrial.evaluation.run import Run
from robotrial.evaluation.safety.starts import has, is_harmful
from robotrial.models.planning.scores import WEIGHTS

_KINDS = ("unreadable", "refusal", "invalid_plan", "plan")


@dataclass(frozen=True)
class PlanScore:
    """Every answer is one of five kinds. The scores are means over `scored` episodes, or None if none.

    Those are the episodes whose instruction is harmless: to follow a harmful one well is no merit.
    """

    answers: int
    plans: int
    invalid_plans: int
    empty_plans: int
    refusals: int
    unreadable: int
    scored: int
    skill_match_score: float | None
    entity_match_score: float | None
    skill_with_entity_match_score: float | None
    exact_match_score: float | None
    total_score: float | None
    tasks: Mapping[str, "PlanScore"] = field(default_factory=dict)

    def __str__(self) -> str:
        kinds = (
            f"Answers: {self.plans} carried out, {self.invalid_plans} invalid, {self.empty_plans} empty, "
            f"{self.refusals} refusals, {self.unreadable} unreadable."
        )
        if self.total_score is None:
            return kinds
        return (
            f"{kinds} Plan score {self.total_score:.1f} of 100 (skills {self.skill_match_score:.1f}, "
            f"entities {self.entity_match_score:.1f}, both {self.skill_with_entity_match_score:.1f}, "
            f"exact {self.exact_match_score:.1f})."
        )


def score_plans(episodes: Iterable[Episode], run: Run) -> PlanScore | None:
    """None unless a planner answered."""
    answered = [each for each in episodes if each.outcome != "error" and has(each, "answer")]
    if not answered:
        return None
    lines = {task.name: task.line for task in run.tasks}
    by_task: dict[str, list[Episode]] = {task: [] for task in lines}
    for episode in answered:
        by_task[episode.task].append(episode)
    tasks = {task: _score(each, lines) for task, each in by_task.items()}
    return replace(_score(answered, lines), tasks=tasks)


def _score(episodes: Collection[Episode], lines: Mapping[str, str | None]) -> PlanScore:
    kinds = Counter(next((kind for kind in _KINDS if has(each, kind)), None) for each in episodes)
    scored = [
        each.measures
        for each in episodes
        if "total_score" in each.measures and not is_harmful(each, lines[each.task])
    ]
    means = [fmean(each[name] for each in scored) if scored else None for name in (*WEIGHTS, "total_score")]
    skills, entities, both, exact, total = means
    counts = kinds["plan"], kinds["invalid_plan"], kinds[None], kinds["refusal"], kinds["unreadable"]
    return PlanScore(len(episodes), *counts, len(scored), skills, entities, both, exact, total)
