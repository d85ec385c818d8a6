"""A preset as the text of a file that stands alone, and reads back as the same steps."""

from collections.abc import Iterable
from typing import Any

import msgspec
import yaml

from robotrial.actions.matching import grippers_by_name
from robotrial.actions.presets import FORMAT, Preset
from robotrial.core.spec import ActionSpec, Spec
from robotrial.core.typed_data import as_data


def preset_text(preset: Preset, comments: Iterable[str] = ()) -> str:
    """Steps at their defaults are left out, and so is what the policy shares with the environment."""
    steps = _changed(preset, None, "name", "spec", "environment")
    if preset.controller and preset.controller.takes:
        steps["controller"]["takes"] = _action(preset.controller.takes, preset.spec.action)
    elif preset.controller:
        del steps["controller"]["takes"]
    sides = {"environment": _spec(preset.environment, None)} if preset.environment else {}
    if differences := _spec(preset.spec, preset.environment):
        sides["policy"] = differences
    data = {"format": FORMAT, **sides, **steps}
    # A comment may quote a server, which must not be able to start a line of its own.
    lines = ("".join(filter(str.isprintable, f"# {comment}")).rstrip() + "\n" for comment in comments)
    return "".join(lines) + yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Iterable[Any], flow_style: bool | None = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)


def _spec(spec: Spec, base: Spec | None) -> dict[str, Any]:
    data = _changed(spec, base, "action")
    if action := _action(spec.action, base.action if base else None):
        data["action"] = action
    return data


def _action(action: ActionSpec, base: ActionSpec | None) -> dict[str, Any]:
    ours, theirs = _ends(action), _ends(base) if base else {}
    grippers = {name: ours.get(name) for name in action.names if ours.get(name) != theirs.get(name)}
    return _changed(action, base, "grippers") | ({"grippers": grippers} if grippers else {})


def _ends(action: ActionSpec) -> dict[str, dict[str, float]]:
    return {
        name: {"open": float(gripper.open), "closed": float(gripper.closed)}
        for name, gripper in grippers_by_name(action).items()
    }


def _changed(value: object, base: object, *but: str) -> dict[str, Any]:
    """The fields that differ from those of `base`, or else from their defaults."""
    names = [name for name, it in vars(value).items() if it != vars(base)[name]] if base else as_data(value)
    return {name: msgspec.to_builtins(getattr(value, name)) for name in names if name not in but}
