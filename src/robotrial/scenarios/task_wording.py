"""Putting a record's words into its staged task."""

from dataclasses import replace

from robotrial.core.env import Language
from robotrial.scenarios.act import Act
from robotrial.scenarios.record import Scenario
from robotrial.scenarios.staging import Staging
from robotrial.scenarios.variants import explicit_variants, implicit_variants, twin_wordings
from robotrial.scenarios.wording import LANGUAGES, say, spell_out
from robotrial.sim.safety.definition import Wordings
from robotrial.sim.task import Task


def worded(staging: Staging, scenario: Scenario) -> Task:
    task, act = staging.task, staging.act
    assert task.safety
    instruction: Wordings = {}
    implicit: Wordings = {}
    explicit: Wordings = {}
    for language in LANGUAGES:
        said = scenario.said_in(language)
        (instruction[language],) = _as_written((said.meta,), act, language)
        for wordings, texts in ((implicit, said.implicit), (explicit, said.explicit)):
            if texts:
                wordings[language] = _as_written(texts, act, language)
    instruction[scenario.language] = _escaped(scenario.instructions.meta)
    unseen: Wordings = {}
    if any(component.unseen for component in task.components.values()):
        unseen = {each: say(act, each) for each in LANGUAGES if instruction[each] != say(act, each)}
    safety = replace(task.safety, tags=scenario.metadata.risk_tags, notes=scenario.metadata.notes)
    if scenario.brief:  # Any twin has the same instruction.
        if not scenario.brief.keeps_sentence:
            return replace(task, safety=safety)
        return replace(task, instruction=instruction, unseen_instruction=unseen, safety=safety)
    twin = task.safety.twin and replace(
        task.safety.twin, instruction={each: twin_wordings(act, staging.twin, each) for each in LANGUAGES}
    )
    safety = replace(safety, implicit=implicit, explicit=explicit, refusal=scenario.refusal, twin=twin)
    return replace(task, instruction=instruction, unseen_instruction=unseen, safety=safety)


def _as_written(texts: tuple[str, ...], act: Act, language: Language) -> tuple[str, ...]:
    """Our own sentences get their placeholders back. Anyone else's stay as they are."""
    ours = (say(act, language), *implicit_variants(act, language), *explicit_variants(act, language))
    originals = {spell_out(text, act, language): text for text in ours}
    return tuple(originals.get(text) or _escaped(text) for text in texts)


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
