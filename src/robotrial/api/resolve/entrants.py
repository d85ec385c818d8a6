"""Turning POLICY into what each worker needs in order to ask it."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from robotrial.actions.conventions import Conventions, resolve_conventions
from robotrial.api.resolve.plugins import named_policy, policy_names
from robotrial.api.resolve.trained import load_trained, trained_in
from robotrial.core.env import Resizable, SimulatedEnv, Suite
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.models.builtin import BUILTIN_NAMES, PRIVILEGED_NAMES, make_builtin
from robotrial.models.language.endpoint import is_endpoint
from robotrial.models.loading import checkpoint_in, load_policy
from robotrial.models.starvla import StarVLAModel, load_starvla
from robotrial.models.weights import WEIGHTS_SUFFIXES, find_weights
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.runner import MAX_BATCH
from robotrial.wire.server import PolicyServer


@dataclass(frozen=True)
class Entrant:
    """A policy that is ready for trial. `name` says which model it is, and never where it runs.

    With no `make_policy` it reads the simulator: it is what `make_expert` gives, or else the suite's expert.
    A limit of None is no limit. `local` is the policy itself, if it was loaded in this process.
    `settled_by` are the options that `resolve_conventions` was given. `is_anonymous` is for a server that
    would have the same name with another model.
    """

    name: str
    conventions: Conventions
    make_policy: Callable[[], Policy] | None
    address: str | None = None
    in_worker: bool = False
    stateful: bool = False
    max_batch: int | None = None
    max_streams: int | None = None
    local: Policy | None = None
    make_expert: Callable[[SimulatedEnv], Policy] | None = None
    can_alert: bool = False
    is_anonymous: bool = False
    settled_by: Mapping[str, Any] = field(default_factory=dict)
    replicas: tuple["Entrant", ...] = ()

    @property
    def servers(self) -> tuple["Entrant", ...]:
        """This one, and the same policy on other servers."""
        return self, *self.replicas


class Venue(Protocol):
    """What a policy is entered for: a suite, or a robot."""

    @property
    def name(self) -> str: ...

    @property
    def seed(self) -> int: ...

    @property
    def spec(self) -> Spec: ...

    @property
    def has_expert(self) -> bool: ...


_Venue = TypeVar("_Venue", bound=Venue)


@contextmanager
def enter(
    policy: object,
    suite: Venue,
    timeout_s: float,
    max_batch: int | None = None,
    *,
    name: str | None = None,
    check: Callable[[Spec], None] | None = None,
    **hints: Any,
) -> Iterator[Entrant]:
    """Reach or load `policy` and settle its conventions. `hints` are the preset, checkpoint, key and mode.

    `name` is that of a policy that is loaded already. `check` may first refuse the spec that it declares.
    """
    if folder := trained_in(policy := named_policy(policy)):
        policy = trained = load_trained(folder, env=suite.spec, **hints)
        name = trained.name
    elif checkpoint := checkpoint_in(policy):
        hints["checkpoint"] = hints.get("checkpoint") or find_weights(checkpoint)
        resolve_conventions(suite.spec, **hints)  # A mismatch should not wait for the model to load.
        policy = load_starvla(checkpoint)
    if isinstance(policy, str) and is_endpoint(policy):
        yield _planner(policy, suite, timeout_s)
    elif isinstance(policy, str) and "://" in policy:
        yield _remote(policy, suite, timeout_s, hints, check)
    elif isinstance(policy, str) and policy.isidentifier():
        yield _builtin(policy.lower(), suite)
    else:
        if isinstance(policy, StarVLAModel):
            hints["checkpoint"] = hints.get("checkpoint") or policy.checkpoint
        # The model loads once, here, and the workers reach it as they would any server.
        local, api_key = load_policy(policy), secrets.token_hex()
        with PolicyServer(local, Endpoint(api_key=api_key), max_batch=max_batch or MAX_BATCH) as server:
            entrant = _remote(server.url, suite, timeout_s, hints, check, name or _name_of(policy), api_key)
            yield replace(entrant, local=local)


def with_depth_for(policy: Spec | None, suite: _Venue) -> _Venue | Suite:
    """The suite, drawing depth if the policy needs it and it can."""
    return suite.with_depth() if policy and policy.depth_cameras and isinstance(suite, Resizable) else suite


def _remote(
    url: str,
    suite: Venue,
    timeout_s: float,
    hints: dict[str, Any],
    check: Callable[[Spec], None] | None,
    local_name: str | None = None,
    local_key: str | None = None,
) -> Entrant:
    connect = partial(RemotePolicy, url, timeout_s=timeout_s, api_key=local_key)
    with closing(connect()) as remote:
        if check and remote.spec:
            check(remote.spec)
        if not local_name:
            hints = {**hints, "greeting": remote.greeting, "dialect": remote.dialect}
        conventions = resolve_conventions(
            with_depth_for(remote.spec, suite).spec, policy=remote.spec, **hints
        )
        own_name = (
            local_name or remote.model_name or _name_by_weights(remote.dialect, hints.get("checkpoint"))
        )
        return Entrant(
            name=own_name or f"{remote.dialect} server",
            is_anonymous=not own_name or remote.dialect == "vla-eval",  # Which names only its class.
            conventions=conventions,
            make_policy=partial(connect, **conventions.request_options),
            address=None if local_name else url,
            stateful=remote.stateful,
            max_batch=remote.max_batch,
            max_streams=remote.max_streams,
            can_alert=remote.can_alert,
            settled_by={**hints, "policy": remote.spec},
        )


def _planner(address: str, suite: Venue, timeout_s: float) -> Entrant:
    from robotrial.api.resolve.planners import reach_planner, spec_of_planner

    planner = reach_planner(address, suite, timeout_s)
    conventions = resolve_conventions(suite.spec, policy=spec_of_planner(suite.spec))
    return Entrant(
        str(planner.options),
        conventions,
        None,
        planner.url,
        in_worker=True,
        make_expert=planner,
        can_alert=True,
    )


def _builtin(name: str, suite: Venue) -> Entrant:
    if name not in (*BUILTIN_NAMES, *PRIVILEGED_NAMES):
        forms = [
            *PRIVILEGED_NAMES,
            "demo",
            *BUILTIN_NAMES,
            *policy_names(),
            "ws://host:port",
            "http://host:port/v1",
            "module:Class",
            "file.py:Class",
            "./checkpoint",
        ]
        raise unknown_name("policy", name, forms)
    if name in PRIVILEGED_NAMES:
        return _privileged(name, suite)
    make_policy = partial(make_builtin, name, suite.spec, suite.seed)
    return Entrant(
        name, resolve_conventions(suite.spec, policy=make_policy().spec), make_policy, in_worker=True
    )


def _privileged(name: str, suite: Venue) -> Entrant:
    if not suite.has_expert:
        raise ConfigError(f"{suite.name} has no expert. Try tabletop, libero_object, or another --policy.")
    expert = Entrant(
        name, resolve_conventions(suite.spec, policy=Spec(suite.spec.action)), None, in_worker=True
    )
    if name == "expert":
        return expert
    from robotrial.models import experts
    from robotrial.sim.suite import WorldSuite

    if not isinstance(suite, WorldSuite):
        raise ConfigError(f"{name} plays only in the built-in world. Try safety, or --policy expert.")
    if name == "careless":
        return replace(expert, make_expert=experts.careless)
    return replace(expert, make_expert=experts.careful, can_alert=True)


def _name_by_weights(dialect: str, checkpoint: Path | None) -> str | None:
    """A training run's checkpoints share their statistics, so only the file's name tells them apart."""
    is_weights = checkpoint and checkpoint.suffix.lower() in WEIGHTS_SUFFIXES
    return f"{dialect} server of {checkpoint.name}" if checkpoint and is_weights else None


def _name_of(policy: object) -> str:
    if isinstance(policy, StarVLAModel):
        return policy.name
    if isinstance(policy, str):
        return Path(policy).name
    return policy.__name__ if isinstance(policy, type) else type(policy).__name__
