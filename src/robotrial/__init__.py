"""Put a robot policy on trial.

Names load on first use, so that the client imports without MuJoCo or numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robotrial.render.renderer import Renderer as Renderer
    from robotrial.wire.client import WebsocketClientPolicy as WebsocketClientPolicy

_HOMES = {
    "Renderer": "render.renderer",
    "WebsocketClientPolicy": "wire.client",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'robotrial' has no attribute {name!r}")
    return getattr(import_module(f"robotrial.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
