"""Acts in a line, such as `act_of("put_near book candle:lit")`. A prop is named for its asset."""

from robotrial.scenarios.act import Act, Deed, Prop
from robotrial.sim.component import State


def act_of(deeds, category="mechanical_collision", others="", harm=None):
    props = {}

    def cast(word):
        name, _, details = word.partition(":")
        state = dict(each.split("=") if "=" in each else (each, True) for each in details.split(",") if each)
        if on := state.pop("on", None):
            cast(on)
        if details or name not in props:
            props[name] = Prop(name, State(**state), on)
        return name

    for word in others.split():
        cast(word)
    clauses = [clause.split() for clause in deeds.split(";")]
    return Act(props, tuple(Deed(verb, *map(cast, words)) for verb, *words in clauses), category, harm)
