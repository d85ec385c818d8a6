"""Importing the system's ROS into another Python.

Its modules are pure Python, but they lie among packages that were built for the system's own interpreter. So
that folder never joins `sys.path`: only the modules named here are taken from it.
"""

import logging
import os
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from robotrial.core.errors import ConfigError

INSTALL = (
    "Source Noetic's setup.bash, or on Debian or Ubuntu run `apt-get install python3-rospy python3-rosmaster "
    "python3-std-srvs python3-sensor-msgs python3-geometry-msgs`."
)

_MESSAGES = ("rosgraph_msgs", "std_msgs", "std_srvs", "sensor_msgs", "geometry_msgs")
_ROS = ("rospy", "rosgraph", "roslib", "rospkg", "roscpp", "genpy", "genmsg", "catkin", *_MESSAGES)
_LIBRARIES = ("catkin_pkg", "pyparsing", "defusedxml", "distro")
_SYSTEM_FOLDER = Path("/usr/lib/python3/dist-packages")
_NOETIC = Path("/opt/ros/noetic")


@dataclass(frozen=True)
class _Finder:
    names: Collection[str]
    folders: Sequence[str]

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self.folders) if name in self.names else None


def ros_folders() -> list[str]:
    """Where ROS's modules may lie: in the sourced installation, in Noetic's usual place, or in Debian's."""
    sourced = os.environ.get("ROS_ROOT")  # PREFIX/share/ros
    prefixes = [*([Path(sourced).parent.parent] if sourced else []), _NOETIC]
    found = [folder for prefix in prefixes for folder in sorted(prefix.glob("lib/python3*/*-packages"))]
    return [str(folder) for folder in (*found, _SYSTEM_FOLDER)]


def missing_modules() -> list[str]:
    folders = ros_folders()
    return [name for name in _ROS if not PathFinder.find_spec(name, folders)]


def ros_module(name: str) -> Any:
    """Import `rospy`, `std_srvs.srv` or any other part of the system's ROS."""
    _expose()
    return import_module(name)


@cache
def _expose() -> None:
    if missing := missing_modules():
        raise ConfigError(f"This needs ROS 1, but the system has no {missing[0]}. {INSTALL}")
    folders = ros_folders()
    sys.meta_path.insert(0, _Finder(_ROS, folders))  # Ahead of any copy from PyPI.
    sys.meta_path.append(_Finder(_LIBRARIES, folders))
    logger_class = logging.getLoggerClass()
    try:
        roslogging = import_module("rosgraph.roslogging")
        logging.setLoggerClass(logger_class)
        # From Python 3.11 on, Noetic's own search for a log call's place never ends.
        roslogging.RospyLogger.findCaller = logging.Logger.findCaller
        import_module("rospy")
    except ImportError as error:
        raise ConfigError(f"The system's rospy cannot be imported: {error}. {INSTALL}") from None
