import pytest
from typer.testing import CliRunner

import robotrial
from robotrial.cli import app
from robotrial.core.errors import ConfigError
from robotrial.kuavo.node import master


@pytest.mark.parametrize(
    ("task", "options", "words"),
    [
        ("sim_task9", {}, "Did you mean 'sim_task"),
        ("kuavo", {}, "one task. Choose from: sim_task1"),
        ("pick_place", {}, "is for franka"),
        ("sim_task1", {"restart_s": float("nan")}, "restart_s is nan"),
        ("sim_task1", {"camera_hz": 1000}, "at most 100"),
        ("sim_task1", {"seed": 2**31}, "seed is"),
    ],
)
def test_it_is_refused_before_ros_is_needed(task, options, words):
    with pytest.raises(ConfigError, match=words):
        robotrial.kuavo_sim(task, **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--policy expert", "Give their folder with --record"),
        ("--policy expert --record bags --start-master", "Leave out --start-master"),
        ("--workers 2", "Leave out --workers"),
        ("--depth", "Leave out --depth"),
    ],
)
def test_options_that_would_do_nothing_are_refused(options, words):
    assert words in str(CliRunner().invoke(app, ["kuavo-sim", "sim_task1", *options.split()]).exception)


def test_a_master_beyond_loopback_needs_ros_ip(monkeypatch):
    assert master.is_loopback("127.0.0.1")
    monkeypatch.delenv("ROS_IP")
    monkeypatch.setattr(master, "is_loopback", lambda _: False)
    with pytest.raises(ConfigError, match="set ROS_IP"):
        robotrial.kuavo_sim("sim_task1")
