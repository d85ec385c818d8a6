"""A learned policy at work, with nothing to download or set up."""

from datetime import datetime
from os import PathLike
from pathlib import Path

from robotrial.api.evaluate import evaluate
from robotrial.api.resolve.trained import load_trained
from robotrial.api.running.calls import remembered
from robotrial.evaluation.runner import EvalListener
from robotrial.evaluation.scores import Summary
from robotrial.models.loading import DEMO_CHECKPOINT
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.offer import Offer
from robotrial.wire.server import PolicyServer

TASK = "tabletop:pick_place"


@remembered("demo")
def demo(
    out: str | PathLike[str] | None = None,
    *,
    episodes: int | None = None,
    listener: EvalListener | None = None,
) -> Summary:
    """Serve the shipped compact policy on a free loopback port, and score it there on `pick_place`.

    The run folder `out` is by default a new one under `runs`.
    """
    policy = load_trained(DEMO_CHECKPOINT)
    with PolicyServer(policy, Endpoint(), Offer(policy.spec, name=policy.name)) as server:
        return evaluate(TASK, server.url, out or new_folder(), episodes=episodes, listener=listener)


def new_folder() -> Path:
    return Path("runs", f"demo_{datetime.now():%Y%m%d_%H%M%S}")
