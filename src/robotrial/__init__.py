"""Put a robot policy on trial.

Names load on first use, so that the client imports without MuJoCo or numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robotrial.api.asset import add_asset as add_asset
    from robotrial.api.collect import collect as collect
    from robotrial.api.compare import compare as compare
    from robotrial.api.convert import convert as convert
    from robotrial.api.demo import demo as demo
    from robotrial.api.deploy import deploy as deploy
    from robotrial.api.doctor import doctor as doctor
    from robotrial.api.evaluate import evaluate as evaluate
    from robotrial.api.kuavo_sim import kuavo_sim as kuavo_sim
    from robotrial.api.kuavo_sim import record_kuavo_bags as record_kuavo_bags
    from robotrial.api.look import look as look
    from robotrial.api.loop import Pilot as Pilot
    from robotrial.api.loop import connect as connect
    from robotrial.api.merge import merge as merge
    from robotrial.api.replay import replay as replay
    from robotrial.api.report import report as report
    from robotrial.api.scenario import scenario as scenario
    from robotrial.api.serve import serve as serve
    from robotrial.api.suites import list_suites as list_suites
    from robotrial.api.suites import load_suite as load_suite
    from robotrial.api.train import train as train
    from robotrial.core.spec import ActionSpec as ActionSpec
    from robotrial.core.spec import Gripper as Gripper
    from robotrial.core.spec import Spec as Spec
    from robotrial.diagnosis.findings import Diagnosis as Diagnosis
    from robotrial.diagnosis.findings import DoctorListener as DoctorListener
    from robotrial.evaluation.runner import Listener as Listener
    from robotrial.evaluation.scores import Summary as Summary
    from robotrial.kuavo.deploy.listener import DeployListener as DeployListener
    from robotrial.kuavo.report import ConversionListener as ConversionListener
    from robotrial.models.pictures import to_pil_preserve as to_pil_preserve
    from robotrial.render.renderer import Renderer as Renderer
    from robotrial.sim.task import Task as Task
    from robotrial.training.progress import TrainingListener as TrainingListener
    from robotrial.wire.client import WebsocketClientPolicy as WebsocketClientPolicy

_HOMES = {
    "ActionSpec": "core.spec",
    "Gripper": "core.spec",
    "Spec": "core.spec",
    "Task": "sim.task",
    "add_asset": "api.asset",
    "compare": "api.compare",
    "evaluate": "api.evaluate",
    "kuavo_sim": "api.kuavo_sim",
    "record_kuavo_bags": "api.kuavo_sim",
    "merge": "api.merge",
    "look": "api.look",
    "collect": "api.collect",
    "demo": "api.demo",
    "connect": "api.loop",
    "Pilot": "api.loop",
    "replay": "api.replay",
    "report": "api.report",
    "scenario": "api.scenario",
    "serve": "api.serve",
    "list_suites": "api.suites",
    "load_suite": "api.suites",
    "convert": "api.convert",
    "ConversionListener": "kuavo.report",
    "deploy": "api.deploy",
    "DeployListener": "kuavo.deploy.listener",
    "doctor": "api.doctor",
    "Diagnosis": "diagnosis.findings",
    "DoctorListener": "diagnosis.findings",
    "train": "api.train",
    "TrainingListener": "training.progress",
    "Listener": "evaluation.runner",
    "Summary": "evaluation.scores",
    "to_pil_preserve": "models.pictures",
    "Renderer": "render.renderer",
    "WebsocketClientPolicy": "wire.client",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'robotrial' has no attribute {name!r}")
    return getattr(import_module(f"robotrial.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
