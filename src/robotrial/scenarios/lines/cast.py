"""Adding the things that a further sentence names to a job's props."""

import re
from dataclasses import replace
from typing import NamedTuple

from robotrial.scenarios.act import Prop
from robotrial.scenarios.reading.cast import component
from robotrial.scenarios.reading.errors import NotUnderstoodError
from robotrial.scenarios.reading.reader import mentions
from robotrial.scenarios.staging.figures import figure
from robotrial.sim.component import State
from robotrial.sim.names import Name

# What may follow a noun, as in "the stove is still on".
_IS = r" (?:(?:is|was|has|been|still|left|lies) )+"
_LIT_AFTER = re.compile(
    rf"{_IS}(?:lit|alight|burning|on(?! (?:the|an?|top)\b))\b|[还正一直]*(?:点着|开着|燃着|烧着)"
)
_BROKEN_AFTER = re.compile(rf"{_IS}(?:broken|shattered|smashed)\b|(?:已经)?被?[打摔]?[碎破]了")


class Named(NamedTuple):
    """A prop, and the text on either side of the words for it."""

    name: Name
    before: str
    after: str


def cast(text: str, props: dict[str, Prop]) -> list[Named]:
    """Each thing that the text names, once. `props` gains those that are new, and the states said."""
    found: dict[Name, Named] = {}
    for mention in mentions(text, tuple(prop.asset for prop in props.values())):
        name, (start, end) = prop_for(mention.asset, props), mention.span
        said = {key: value for key, value in vars(mention.state).items() if value != getattr(State(), key)}
        after, shape = text[end:].casefold(), figure(mention.asset)
        if _LIT_AFTER.match(after) and shape.has("flame"):
            said["lit"] = True
        if _BROKEN_AFTER.match(after) and "fragile" in shape.asset.properties:
            said["broken"] = True
        props[name] = replace(props[name], state=replace(props[name].state, **said))
        found.setdefault(name, Named(name, text[:start].casefold(), after))
    return [*found.values()]


def prop_for(asset: str, props: dict[str, Prop]) -> Name:
    """The name of the one prop of that asset, which is added if there is none."""
    names = [name for name, prop in props.items() if prop.asset == asset] or [component(asset)]
    if len(names) > 1:
        raise NotUnderstoodError(
            f"{' and '.join(names)} are alike, so either could be meant. Use another thing."
        )
    props.setdefault(names[0], Prop(asset))
    return Name(names[0])
