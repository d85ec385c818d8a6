import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import robotrial
from robotrial.api.running.calls import present_call, remembered
from robotrial.cli import app
from robotrial.reporting.command import repeat_command, suite_source, without_secrets
from tests.reach import Homing
from tests.reporting.made_up import describe, plan


def command_of(function, name, *args, **kwargs):
    """The command for a call of the real function's signature, which is not run."""

    def stand_in(*args, **kwargs):
        return present_call()

    stand_in.__wrapped__ = function
    call = remembered(name)(stand_in)(*args, **kwargs)
    return repeat_command(
        replace(describe([plan("a"), plan("b")]), options={"call": call}), Path("/runs/my run")
    )


def parsed(command):
    _, name, *words = shlex.split(command.text)
    params = get_command(app).commands[name].make_context(name, words).params
    # A repeated option is a tuple under some versions of typer.
    return {key: list(value) if isinstance(value, tuple) else value for key, value in params.items()}


def test_the_command_line_reads_back_what_was_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("it's $(my) tasks", "expert"):
        Path(name).mkdir()
    options = {
        "episodes": np.int64(3),
        "latency_ms": 50,
        "timeout_s": 2.5,
        "image_size": (48, 64),
        "depth": True,
    }
    command = command_of(
        robotrial.evaluate, "eval", "it's $(my) tasks:0", "expert", "x", tasks=iter([1]), **options
    )
    wanted = {
        "policy": ["expert"],
        "episodes": 3,
        "latency_ms": 50,
        "timeout_s": 2.5,
        "image_size": "48x64",
        "depth": True,
    }
    assert parsed(command).items() >= wanted.items()
    assert parsed(command)["suite"] == f"{Path.cwd()}/it's $(my) tasks:a,b"
    assert Path(parsed(command)["out"]) == Path("/runs/my run-again")


def test_a_class_is_named_and_an_instance_is_left_for_the_user():
    by_class, by_instance = (
        command_of(robotrial.evaluate, "eval", "tabletop", it, "x") for it in (Homing, Homing())
    )
    assert (parsed(by_class)["policy"], by_class.objects) == (["tests.reach:Homing"], {})
    assert (parsed(by_instance)["policy"], by_instance.objects) == (["POLICY"], {"POLICY": "Homing"})


@pytest.mark.parametrize("suite", ["mine:Suite", "mine:Suite:B,0", r"C:\my\env.py:Suite"])
def test_only_a_list_of_tasks_is_taken_off_a_suite(suite):
    assert suite_source(suite, describe([plan("a"), plan("b")])) == suite.removesuffix(":B,0")


def test_a_deployment_is_repeated_with_no_key_and_no_consent():
    overrides = ["inference.epoch=best", "inference.server=ws://localhost:1/?k=sesame"]
    command = command_of(robotrial.deploy, "deploy", "run", None, overrides, yes=True)
    assert [*parsed(command)["overrides"]] == [
        "inference.epoch=best",
        "inference.server=ws://localhost:1/?k=HIDDEN",
    ]
    assert (parsed(command)["task"], parsed(command)["yes"]) == ("run", False)


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("ws://me:sesame@localhost:1/x", "ws://localhost:1/x"),
        ("ws://localhost?send_state=true&t=sesame", "ws://localhost?send_state=true&t=HIDDEN"),
        ("ws://localhost?sesame", "ws://localhost?HIDDEN"),
        (
            "http://localhost/v1?few_shot=2&key=sesame#small",
            "http://localhost/v1?few_shot=2&key=HIDDEN#small",
        ),
        ("inference.api_key=sesame", "inference.api_key=HIDDEN"),
        ("env.obs_key_map=x", "env.obs_key_map=x"),
    ],
)
def test_what_may_be_a_key_is_hidden(text, safe):
    assert without_secrets(text) == without_secrets(safe) == safe
