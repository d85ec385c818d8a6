import pickle
from importlib import import_module

import numpy as np
import pytest

from robotrial.benchmarks.libero import LiberoSuite, suite_names
from robotrial.benchmarks.libero.catalog import task_files
from robotrial.core.errors import ConfigError
from tests.benchmarks.libero.test_start_states import save_as_torch_does

IMPORT = "from robotrial.benchmarks.libero import LiberoSuite, suite_names\n"


@pytest.mark.libero
def test_tasks_are_liberos_own_in_its_order():
    from robotrial.benchmarks.libero.upstream import libero_envs

    problem_info = libero_envs().bddl_utils.get_problem_info
    assert len(suite_names()) == 21
    for name in suite_names():
        theirs = import_module("libero.libero.benchmark").get_benchmark(name)()
        tasks = LiberoSuite(name).tasks
        assert [task.name for task in tasks] == theirs.get_task_names()
        for index, task in enumerate(tasks):
            assert task.max_episodes == len(theirs.get_task_init_states(index))
            assert task.default_episodes == min(50, task.max_episodes)
            if name.endswith(("_lan", "_task")):
                path = str(task_files(name)[task.name].definition)
                assert task.instruction == problem_info(path)["language_instruction"]
            else:
                assert task.instruction == theirs.get_task(index).language


@pytest.mark.libero
def test_a_variant_has_its_base_suites_step_limit_and_its_own_words():
    plain, changed = (LiberoSuite(name).tasks[0] for name in ("libero_goal", "libero_goal_task"))
    assert plain.name == changed.name
    assert plain.instruction == "open the middle drawer of the cabinet"
    assert changed.instruction == "open the bottom drawer of the cabinet"
    names = ("libero_spatial_object", "libero_object", "libero_goal_task", "libero_10_swap", "libero_90")
    assert [LiberoSuite(name).tasks[0].max_steps for name in names] == [220, 280, 300, 520, 400]


@pytest.mark.libero
def test_bad_settings_list_the_choices():
    with pytest.raises(ConfigError, match=r"Did you mean 'libero_spatial'.*libero_10_task"):
        LiberoSuite("LIBERO_Spatial")
    with pytest.raises(ConfigError, match="fast, stock"):
        LiberoSuite("libero_10", physics="slow")
    with pytest.raises(ConfigError, match="turn_on_the_stove"):
        LiberoSuite("libero_goal").make_env("fly")


@pytest.mark.libero
def test_another_mujoco_is_warned_of_once(monkeypatch, recwarn):
    suite = LiberoSuite("libero_10", seed=3)
    assert not recwarn
    monkeypatch.setattr("robotrial.benchmarks.libero.suite.version", lambda _: "3.4.0")
    assert pickle.loads(pickle.dumps(suite)) == suite
    assert not recwarn
    with pytest.warns(UserWarning, match=r"3\.4\.0 is installed.*mujoco==3\.3\.2"):
        LiberoSuite("libero_10")


@pytest.mark.libero
def test_listing_loads_no_simulator(run_python):
    done = run_python(
        IMPORT + "import sys; suite = LiberoSuite('libero_90'); suite.tasks, suite.versions, suite_names()\n"
        "print({'mujoco', 'robosuite', 'numba', 'torch'} & set(sys.modules))"
    )
    assert (done.stdout, done.stderr) == ("set()\n", "")


def test_without_libero_the_error_gives_the_install_command(run_python):
    done = run_python("import sys; sys.modules['libero'] = None\n" + IMPORT + "LiberoSuite('libero_10')")
    assert "ConfigError: LIBERO is not installed" in done.stderr
    assert "robotrial[libero]" in done.stderr


CHECKOUT_INIT = """
import os, yaml
folder = os.environ.get("LIBERO_CONFIG_PATH", os.path.expanduser("~/.libero"))
config_file = os.path.join(folder, "config.yaml")
if not os.path.exists(config_file):
    input("Where? ")

def get_libero_path(key):
    print("A warning")
    with open(config_file) as file:
        return yaml.safe_load(file)[key]
"""


@pytest.fixture
def in_checkout(tmp_path, run_python):
    """Runs code against a small stand-in for a checkout: it prompts, prints, and has torch's files."""
    code = tmp_path / "checkout" / "libero" / "libero"
    for folder in ("benchmark", "bddl_files/libero_goal", "init_files/libero_goal"):
        (code / folder).mkdir(parents=True)
    (code.parent / "__init__.py").touch()
    (code / "__init__.py").write_text(CHECKOUT_INIT)
    table = {"libero_goal": ["open_it"], "libero_10": ["absent"]}
    (code / "benchmark" / "libero_suite_task_map.py").write_text(f"libero_task_map = {table}")
    (code / "bddl_files/libero_goal/open_it.bddl").touch()
    save_as_torch_does(code / "init_files/libero_goal/open_it.pruned_init", np.zeros((20, 3)))
    home = tmp_path / "home"
    home.mkdir()
    variables = {"PYTHONPATH": code.parents[1], "HOME": home, "ROBOTRIAL_CACHE": tmp_path / "cache"}
    return lambda code: run_python(IMPORT + code, **variables)


@pytest.mark.libero
def test_a_checkout_needs_no_config_and_offers_what_it_has(in_checkout, tmp_path):
    done = in_checkout(
        "print(suite_names(), LiberoSuite('libero_goal').tasks[0].default_episodes); LiberoSuite('libero_10')"
    )
    assert done.stdout == "['libero_goal'] 20\n"
    assert "of 'libero_10'. Its complete suites are: libero_goal." in done.stderr
    assert not list((tmp_path / "home").iterdir())


@pytest.mark.libero
@pytest.mark.parametrize("text", ["", "bddl_files: /moved\ninit_states: /moved"])
def test_a_checkouts_stale_config_is_named(in_checkout, tmp_path, text):
    config = tmp_path / "home" / ".libero" / "config.yaml"
    config.parent.mkdir()
    config.write_text(text)
    message = in_checkout("suite_names()").stderr.splitlines()[-1]
    assert "ConfigError" in message
    assert str(config) in message
