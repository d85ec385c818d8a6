"""Policies that installed packages have named."""

from importlib.metadata import entry_points

from robotrial.models.builtin import BUILTIN_NAMES, PRIVILEGED_NAMES

_GROUP = "robotrial.policies"


def policy_names() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


def named_policy(policy: object) -> object:
    """The `module:Class` of the entry point that `policy` names, or else `policy`. A built-in name wins."""
    if not isinstance(policy, str) or policy.lower() in (*BUILTIN_NAMES, *PRIVILEGED_NAMES, "demo"):
        return policy
    return next((each.value for each in entry_points(group=_GROUP, name=policy)), policy)
