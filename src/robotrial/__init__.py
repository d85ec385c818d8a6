"""Put a robot policy on trial.

`__init__.pyi` lists the public names. They load on first use, so the client imports without MuJoCo or numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
