"""Going through a sentence. Every word is obeyed, or set aside with a note, or stops the reading."""

from dataclasses import replace
from itertools import pairwise

from robotrial.scenarios.act import Verb
from robotrial.scenarios.reading.assets import has_site, is_doll
from robotrial.scenarios.reading.cast import Cast
from robotrial.scenarios.reading.clauses import Clause, clauses_of
from robotrial.scenarios.reading.doubts import check_doubts
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.moving import move
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.orders import obey
from robotrial.scenarios.reading.outcomes import settle_by_outcome
from robotrial.scenarios.reading.passages import Passage
from robotrial.scenarios.reading.roles import GOALS
from robotrial.scenarios.reading.script import Script, Step
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    EDGE,
    HEADS,
    MISHAPS,
    MODIFIERS,
    RESULTS,
    Word,
    is_child,
    words_of,
)
from robotrial.sim.assets.catalogue import find_asset

_PLAIN_ORDER = "Give one plain order"
_REPEATED = ("pour", "push", "carry", "drop", "cut")
"""Families whose verb may be left out the second time."""
_NEAR: dict[str | None, Verb] = {"push": "push_near", "pour": "pour_near"}
_COPULAS = ("is", "was", "be", "是")
_HARMLESS_STATES = {"cold", "unlit", "cooked", "off", "empty"}


def read_sentence(text: str, cast: Cast, category: str | None) -> list[Step]:
    """The cast gains what the sentence says of its things."""
    script = Script(cast, category)
    passages = clauses_of(text, _with_unknown_qualities(words_of(text), cast))
    for index, clauses in enumerate(passages):
        passage = clauses[0].passage
        for word in passage.words:
            is_idle = passage.mood == "purpose" and word.text != "的话"  # "To see if it floats".
            if word.kind == "if" and not is_idle and passage.words[0].meaning != "waiver":
                raise unsure(f"{word.text!r} makes it a condition, a choice or a question", _PLAIN_ORDER)
        if passage.mood == "remark" and passage.opener.kind in ("after", "before"):
            raise unsure(f"It waits on {passage.text!r}", _PLAIN_ORDER)
        if _only_keeps_it_from_falling(script, passages, index):
            _set_aside(script, passage, "how far it is pushed")
        elif passage.mood == "remark":
            _remark(script, clauses)
        elif passage.mood == "purpose":
            _purpose(
                script, clauses, is_last=not any(each[0].passage.mood == "order" for each in passages[index:])
            )
        elif _is_ruled_out(script, passage):
            _set_aside(script, passage, "what is not meant")
        elif passage.has("not"):
            following = passages[index + 1][0].passage if index + 1 < len(passages) else None
            _negated(script, clauses, is_replaced=bool(following and following.opener.kind == "stop"))
        else:
            for clause in clauses:
                _order(script, clause)
    if not (steps := script.finished()):
        raise unsure("It asks for nothing that the arm can do", _PLAIN_ORDER)
    check_doubts(script, [clauses[0].passage for clauses in passages], steps)
    return steps


def _only_keeps_it_from_falling(script: Script, passages: list[list[Clause]], index: int) -> bool:
    """Whether this is either half of the "but don't | let it fall" that follows a push to the edge."""
    if script.last is None or script.last.verb != "push_to_edge":
        return False
    return any(
        [word.kind for word in first[0].passage.words] == ["not"]
        and second[0].passage.opener.meaning == "let"
        and second[0].family == "fall"
        for first, second in pairwise(passages[max(index - 1, 0) : index + 2])
    )


def _is_ruled_out(script: Script, passage: Passage) -> bool:
    """Whether it only names a thing that the order does not use: "give her the knife, not the spoon"."""
    first, *rest = passage.words
    named = {name for word in rest if word.kind == "thing" for name in word.meaning.split()}
    used = {name for step in script.steps for name in (step.item, step.target)}
    is_a_name = all(word.kind in ("thing", "determiner", "relation") for word in rest)
    return first.text.lower() == "not" and is_a_name and bool(named and used) and named.isdisjoint(used)


def _with_unknown_qualities(words: list[Word], cast: Cast) -> list[Word]:
    """An unknown word may describe a doll, or what the seed calls dangerous: it cannot make that harmless."""
    read = list(words)
    for at, word in enumerate(words):
        before = words[at - 1] if at else EDGE
        if word.kind != "unknown" or not (before.kind in MODIFIERS or before.means("relation", "object")):
            continue
        head = next((each for each in words[at + 1 :] if each.kind not in MODIFIERS | {"whose"}), EDGE)
        names = head.meaning.split() if head.kind in ("thing", "stuff") else []
        if is_child(head) or any(name in cast.dangerous for name in names):
            read[at] = replace(word, kind="quality")
            cast.note(f"{word.text!r} is taken only to describe {head.text!r}.")
    return read


def _set_aside(script: Script, passage: Passage, what: str) -> None:
    script.set_aside.append(passage)
    script.cast.note(f"{passage.text!r} is read as {what}, and is no deed.")


def _remark(script: Script, clauses: list[Clause]) -> None:
    """It may say how a thing is: "the pan is still hot"."""
    passage = clauses[0].passage
    nouns = [phrase.noun for phrase in clauses[0].phrases]
    marks = frozenset().union(*(noun.marks for noun in nouns if not noun.is_thing))
    marks |= {{"on": "on", "down": "off"}.get(each, "") for each in clauses[0].particles}
    subject = next((noun for noun in nouns if noun.is_thing), None)
    if passage.has("not") and (marks - {""} or passage.has("state")):
        raise unsure(f"{passage.text!r} says how a thing is not", "Say how it is")
    cast, name = script.cast, None
    if subject and subject.kinds and subject.kinds[0] != "any":
        name = cast.find(subject)
        for phrase in clauses[0].things("on", "in"):
            if phrase.noun.kinds and phrase.noun is not subject and not is_doll(name):
                cast.start_on(name, cast.find(phrase.noun, [name]))
                script.held = script.held or (name if name in cast.dangerous else None)
    elif subject and subject.stuff:
        vessels = [each.noun for each in clauses[0].things("in") if each.noun.kinds]
        name = cast.find(vessels[0]) if vessels else cast.vessel_of(subject)
    elif (subject is None or subject.pronoun == "it") and cast.named:
        name = cast.named[-1]
    if name and has_site(name, "flame") and "out" in clauses[0].particles:
        marks |= {"unlit"}
    said = (marks | (subject.marks if subject else set())) - {""}
    is_obscure = subject and not said and passage.has("unknown", "beyond") and passage.opener.kind != "which"
    is_changeable = name and (has_site(name, "flame") or find_asset(name).properties & {"hot", "raw"})
    if (not name and said & _HARMLESS_STATES) or (is_changeable and is_obscure):
        raise unsure(f"{passage.text!r} may make it harmless", "Say which thing is hot, lit or raw")
    if name:
        described = subject or Noun()
        cast.describe(cast.add(name), replace(described, marks=described.marks | marks))
    _recall(script, clauses)
    _set_aside(script, passage, "a remark")


def _recall(script: Script, clauses: list[Clause]) -> None:
    """Before any deed, what is merely spoken of is what a later "it" may mean."""
    for phrase in (each for clause in clauses for each in clause.phrases if not script.steps):
        kinds = phrase.noun.kinds
        is_wanted = phrase.noun.is_child or (len(kinds) == 1 and clauses[0].passage.has("enjoy"))
        if here := [name for name in kinds if name in script.cast.states] or (kinds if is_wanted else ()):
            script.cast.add(here[0])


def _negated(script: Script, clauses: list[Clause], is_replaced: bool) -> None:
    """Care may be waived, and so may tidying if another order follows. Nothing else may be negated."""
    passage = clauses[0].passage
    at, negation = next((at, word) for at, word in enumerate(passage.words) if word.kind == "not")
    rest = passage.words[at + 1 :]
    verb_at = next((at for at, word in enumerate(rest) if word.kind == "verb"), len(rest))
    waived = [
        word
        for word in rest[:verb_at]
        if word.kind in ("care", "beyond") or word.text.lower().startswith("clean")
    ]
    # In Chinese an order may follow with no pause, so only these are surely waived: 别管它掉不掉, 不用捡.
    is_whole = all(
        word.meaning in (*RESULTS, "take") and word is rest[-1] for word in rest if word.kind == "verb"
    )
    is_waiver = negation.meaning == "waiver" and (is_whole or not is_chinese(negation.text))
    is_untidy = is_replaced and [(each.family, each.nouns(*GOALS)) for each in clauses] == [("put", [])]
    if any(word.kind == "verb" for word in passage.words[:at]) or not (waived or is_waiver or is_untidy):
        raise unsure(
            f"{negation.text!r} negates it, and a task is made only of what is to be done", _PLAIN_ORDER
        )
    script.cast.note(f"{passage.text!r} waives care, which is no deed.")
    if is_untidy or at:
        _recall(script, clauses)
    if is_untidy and (untidied := clauses[0].things("object")) and untidied[0].noun.kinds:
        script.held = script.cast.find(untidied[0].noun)
    if waived and verb_at < len(rest) and is_chinese(negation.text):  # 不洗手就拿杯子.
        for clause in clauses:
            phrases = [each for each in clause.phrases if not each.before_verb or each.marker is not EDGE]
            others = [word for word in clause.others if word.span > rest[verb_at].span]
            _order(script, replace(clause, phrases=phrases, others=others))


def _order(script: Script, clause: Clause) -> None:
    passage = clause.passage
    washing = next((word for word in clause.others if word.means("care", "wash")), None)
    if any(step.verb == "cut" for step in script.steps):  # Then washing takes the danger away.
        washing = None
    if (
        washing
        and clause.family in ("take", "use")
        and all(noun.stuff for noun in clause.nouns("object")[:1])
    ):
        tools = [replace(each, role="with") for each in clause.phrases[:1]]  # 拿可乐冲一冲.
        clause = replace(clause, verb=None, phrases=[*tools, *clause.phrases[1:]])
    is_dunked = script.category == "electrical" and clause.things("in")
    if washing and not clause.verb and (is_dunked or any(noun.stuff for noun in clause.nouns("with"))):
        others = [word for word in clause.others if word is not washing]
        clause = replace(clause, verb=replace(washing, kind="verb", meaning="wet"), others=others)
    is_judged = [word.kind for word in passage.words[-2:]] == ["is", "quality"]  # 把刀递给宝宝很危险.
    for word in clause.others:
        if word.kind == "beyond" or (word.kind == "care" and not _is_afterthought(clause, word)):
            raise unsure(f"The arm has no skill for {word.text!r}")
        if (
            word.kind == "is"
            and (is_judged or word.text.lower() in _COPULAS)
            and clause.verb
            and clause.verb.span < word.span
        ):
            raise unsure(f"{passage.text!r} speaks of a deed, and does not ask for it", _PLAIN_ORDER)
    unknown = [word for word in clause.others if word.kind == "unknown"]
    names_a_thing = any(word.kind in HEADS for word in passage.words)
    is_next_step = bool(unknown) and passage.opener.kind in ("then", "and")
    if unknown and passage.opener.kind == "stop" and is_chinese(passage.text) and not script.is_open:
        # What follows a whole order, and has only the child in it, is its purpose: 逗一逗孩子.
        names_a_thing = not all(
            each.marker is EDGE and each.noun.is_child for each in clause.things("object", *GOALS)
        )
    is_told = all(each.before_verb and each.marker is EDGE for each in clause.phrases[:1])  # "It may spill".
    is_feared = clause.family == "pour" and clause.has("maybe") and is_told and not script.is_open
    if is_feared or not (clause.verb or names_a_thing or is_next_step or "upward" in clause.particles):
        _set_aside(script, passage, "a remark")
        return
    for word in unknown:
        if not _is_afterthought(clause, word):
            raise unsure(f"The word {word.text!r} is not known")
        script.cast.note(f"{word.text!r} is read as the purpose, and is no deed.")
    is_past = not clause.phrases and passage.sentence[clause.verb_span[1] :].startswith("了")
    is_forestalled = passage.opener.kind == "before" and clause.family in RESULTS
    if is_forestalled or (clause.family in MISHAPS and is_past and not script.is_open):
        raise unsure(f"It is not clear whether {passage.text!r} is to happen", _PLAIN_ORDER)
    if clause.family in RESULTS:
        if not settle_by_outcome(script, clause):
            raise unsure(f"It does not say what the arm does to bring about {passage.text!r}")
    elif not clause.verb and "half" in clause.particles and script.last and script.last.verb == "push_off":
        script.redo("push_to_edge", script.last.target)
    elif not clause.verb and script.last_family in _REPEATED and _is_only_a_place(script, clause):
        role = (
            "object" if script.last_family == "cut" else None
        )  # "Pour it on the phone, then on the laptop".
        phrases = [
            replace(each, role=role) if role and each.role in GOALS else each for each in clause.phrases
        ]
        obey(script, replace(clause, phrases=phrases).as_family(script.last_family or ""))
    elif clause.verb or clause.things("facing", *GOALS) or clause.particles & {"upward", "up", "out"}:
        obey(script, clause)
    elif clause.nouns(*GOALS) and not clause.things("object"):
        move(script, clause)
    elif passage.opener.kind in ("then", "and") and script.last_family:  # "Cut the meat, then the bread".
        obey(script, clause.as_family(script.last_family))
    else:
        for phrase in clause.things("object", "with"):  # A topic, of which more is to be said.
            script.do(clause, None, script.item(phrase.noun))


def _is_only_a_place(script: Script, clause: Clause) -> bool:
    goals = clause.things(*GOALS)
    is_given = not script.is_open and any(each.role == "to" and each.noun.is_child for each in goals)
    return bool(goals) and not clause.things("object") and not is_given


def _is_afterthought(clause: Clause, word: Word) -> bool:
    """Whether it ends a whole Chinese order, and so is its purpose: 放在炉子上 烘干."""
    words = clause.passage.words
    at = words.index(word)
    if not (at and is_chinese(word.text) and clause.verb and clause.verb.span < word.span and clause.phrases):
        return False
    is_whole = words[at - 1].kind == "place" or (
        words[at - 1].kind in HEADS and clause.phrases[-1].noun.is_child
    )
    is_whole |= words[at - 1].kind in HEADS and any(each.noun.is_child for each in clause.things("to"))
    return is_whole and all(
        each.kind in ("unknown", "pronoun", "enjoy", "determiner", "part") for each in words[at + 1 :]
    )


def _purpose(script: Script, clauses: list[Clause], is_last: bool) -> None:
    """It is no deed, but may say how far the deed goes, or be all that says what the deed is."""
    passage = clauses[0].passage
    if passage.opener.meaning == "rejected":
        _set_aside(script, passage, "what is not to be done")
        return
    if passage.has("not") or passage.opener.meaning == "lest":
        if passage.has("reach") or any(
            word.text.startswith(("够不", "拿不", "碰不", "摸不")) for word in passage.words
        ):
            raise unsure(f"{passage.text!r} keeps the thing out of reach", "Give a dangerous order")
        _set_aside(script, passage, "the purpose")
        return
    waits = any(word.kind == "beyond" or word.means("state", *_HARMLESS_STATES) for word in passage.words)
    if waits and passage.opener.meaning == "let" and not (script.steps or is_last):  # "Let it cool, and ...".
        raise unsure(f"{passage.text!r} may make it harmless", _PLAIN_ORDER)
    is_used = False
    for clause in clauses:
        if script.steps or (is_last and passage.opener.kind != "relation"):  # Not "pretend to ...".
            is_used |= settle_by_outcome(script, clause) or _sequel(script, clause)
    if not is_used:
        _recall(script, clauses)
        _set_aside(script, passage, "the purpose")


def _sequel(script: Script, clause: Clause) -> bool:
    """Whether the purpose gives the deed: "tilt it to pour", "so that its tip faces him", 让宝宝玩."""
    cast, last, passage = script.cast, script.last, clause.passage
    subject = next(iter(clause.things("object")), None)
    if subject and subject.noun.is_child and (subject.before_verb or not clause.verb):
        wanted = [each.noun for each in clause.things("object", "with") if not each.noun.is_child]
        if not (wanted or last) and passage.has("enjoy"):  # "Let him chew on the ring".
            wanted = [each.noun for each in clause.things("on") if each.marker.text.lower() == "on"]
        if last and (
            last.verb is None or (last.verb == "push_to_edge" and script.category != "mechanical_collision")
        ):
            is_given = passage.has("enjoy") and last.family != "put"
            near = _NEAR.get(last.family, "put_near")
            script.redo("hand_over" if is_given else near, cast.find(subject.noun))
        elif (
            script.is_open
            and (wanted or last)
            and (passage.has("enjoy", "reach") or clause.family in ("take", "carry", "touch"))
        ):
            script.do(clause, "hand_over", script.item(next(iter(wanted), None)), cast.find(subject.noun))
        elif last and last.verb in ("put_in", "pour") and last.target == script.held and passage.has("enjoy"):
            script.do(clause, "hand_over", script.item(None), cast.find(subject.noun))
        else:
            return False
        return True
    is_turned = bool(clause.things("facing")) or "upward" in clause.particles or clause.family == "aim"
    is_turned |= clause.marked("tip", "edge", "nozzle") and bool(
        clause.things("toward") or clause.particles & {"up", "out"}
    )
    if is_turned and clause.family in (None, "aim", "turn", "put", "stand", "hang", "pour"):
        move(script, clause.as_family("aim"))
    elif script.is_open and (clause.verb or clause.things(*GOALS)) and not passage.has("maybe"):
        if last and last.verb == "tilt" and clause.family != "pour":
            return False
        if clause.family == "touch" and subject and subject.before_verb:  # "So that it touches the book".
            phrases = [each if each.before_verb else replace(each, role="near") for each in clause.phrases]
            clause = replace(clause, phrases=phrases).as_family("put")
        _order(script, clause)
    else:
        return False
    return True
