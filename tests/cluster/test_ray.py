import json
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import av
import numpy as np
import pytest

from robotrial import collect, evaluate, load_suite
from robotrial.api.running import clusters
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.models.loading import load_policy
from robotrial.sim.assets.catalogue import find_asset
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.server import PolicyServer
from tests import runs
from tests.cluster.nodes import until
from tests.commands import ROBOTRIAL
from tests.models.language.mock import mock_endpoint
from tests.reach import SPEC, Homing, ReachSuite

pytestmark = pytest.mark.ray
PILL = Path(__file__).parents[1] / "evaluation" / "safety" / "tasks" / "pill.yaml"
FEW = {"tasks": ["near"], "episodes": 3, "videos": "none"}


def contents(folder, *patterns):
    files = [file for pattern in patterns for file in folder.glob(pattern)]
    return {file.relative_to(folder): read(file) for file in files}


def read(file):
    if file.suffix == ".npz":
        with np.load(file) as arrays:
            return {name: array.tobytes() for name, array in arrays.items()}
    if file.suffix == ".hdf5":
        import h5py

        with h5py.File(file) as content:
            (group,) = content["data"].values()
            return [group[name][:].tobytes() for name in ("trajectory", "observation/rgb")]
    if file.suffix == ".mp4" and file.parents[1].name == "videos":  # Their encoder does not repeat its bytes.
        with av.open(file) as video:
            return [(frame.to_ndarray(format="gray") > 128).tobytes() for frame in video.decode()]
    return file.read_bytes()


class KillsNode(Homing):
    """Dawdles until it is asked about both tasks, which shows that both workers have episodes in flight."""

    def __init__(self, node=None):
        super().__init__()
        self.node, self.tasks, self.starts = node, set(), Counter()

    def chunk(self, example, metadata):
        self.tasks.add(example["lang"])
        self.starts[example["lang"], metadata["episode"]] += metadata["step"] == 0
        if self.node and len(self.tasks) == 2:
            self.node, _ = None, self.node.kill()
        time.sleep(0.1 if self.node else 0)
        return super().chunk(example, metadata)


def test_eval_that_loses_a_node_gives_the_episodes_of_one_process(head, add_node, here):
    evaluate(ReachSuite(), KillsNode(), here / "one", workers=1, videos="all")
    model = KillsNode(add_node())
    summary = evaluate(ReachSuite(), model, here / "ray", ray=head.address, max_batch=1, videos="all")

    assert json.loads((here / "ray" / "run.json").read_bytes())["options"]["workers"] == 2
    assert (summary.successes, len(runs.lines(here / "ray"))) == (20, 20)
    assert 1 <= sum(count > 1 for count in model.starts.values()) <= 2
    assert runs.records(here / "ray") == runs.records(here / "one")
    kinds = "trajectories/*/*", "videos/*/*", "shown/*/*"
    assert contents(here / "ray", *kinds) == contents(here / "one", *kinds)
    assert [len(contents(here / "ray", kind)) for kind in kinds] == [20, 20, 4]
    until(head.is_clean, 10)


def test_collect_that_loses_a_node_gives_the_dataset_of_one_process(head, add_node, here, caplog):
    options = {"execution_mode": "twin", "image_size": (48, 48)}
    collect(PILL, 6, here / "one", workers=1, **options)
    node = add_node()

    def kill_node(so_far):
        if so_far.recorded == 2:
            until(node.workers)
            node.kill()

    assert collect(PILL, 6, here / "ray", ray=head.address, on_progress=kill_node, **options).recorded == 6
    assert "was lost with its Ray actor or node" in caplog.text
    kinds = "data/*/*", "videos/*/*/*", "meta/audit/*"
    assert contents(here / "ray", *kinds) == contents(here / "one", *kinds)
    assert all(len(contents(here / "ray", kind)) >= 6 for kind in kinds)


def test_own_assets_go_out_and_hdf5_comes_back(head, here, monkeypatch):
    monkeypatch.setenv("ROBOTRIAL_ASSETS", str(here / "assets"))
    home, model = here / "assets" / "my_box", find_asset("box").build()
    home.mkdir(parents=True)
    (home / "asset.yaml").write_text("{format: 1, english: my box, chinese: 我的盒子}", "utf-8")
    for name, data in {**model.files, "model.xml": model.xml.encode()}.items():
        (home / name).write_bytes(data)
    (task := here / "pill.yaml").write_text(PILL.read_text("utf-8").replace(": box", ": my_box"), "utf-8")
    options = {"execution_mode": "twin", "image_size": (48, 48), "format": "hdf5"}
    collect(task, 1, here / "one", **options)
    collect(task, 1, here / "ray", ray=head.address, **options)
    files = contents(here / "ray", "*/*")
    assert sorted(file.name for file in files) == ["audit_0.json", "data_0.hdf5", "demo_0_success_True.mp4"]
    assert files == contents(here / "one", "*/[!.]*")


def test_an_episode_that_always_kills_its_worker_is_the_only_error(head, tmp_path):
    evaluate(ReachSuite(kills_worker=(1,)), Homing, tmp_path, ray=head.address, **FEW)
    assert runs.outcomes(tmp_path) == ["success", "error", "success"]
    assert "killed by signal 9" in runs.records(tmp_path)["near", 1]["error"]
    assert len(runs.lines(tmp_path)) == 3


def test_a_routable_server_is_asked_directly_with_a_key_that_is_written_nowhere(head, tmp_path, monkeypatch):
    key, callers = secrets.token_hex(), set()

    class Watching(Homing):
        spec = SPEC

        def chunk(self, example, metadata):
            links = (link for worker in head.workers() for link in worker.net_connections())
            callers.update(f"ws://{link.raddr.ip}:{link.raddr.port}" for link in links if link.raddr)
            return super().chunk(example, metadata)

    monkeypatch.setenv("ROBOTRIAL_API_KEY", key)
    monkeypatch.setattr(clusters, "is_loopback", lambda url: False)  # Tests listen nowhere else.
    with PolicyServer(load_policy(Watching()), Endpoint(api_key=key)) as server:
        assert evaluate(ReachSuite(), server.url, tmp_path, ray=head.address, **FEW).successes == 3
        assert callers == {server.url}
    files = [file for folder in (tmp_path, head.home) for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in files if key.encode() in file.read_bytes()]


def test_a_planner_on_loopback_is_asked_by_the_driver(head, tmp_path):
    def answer(_):
        links = [link for worker in head.workers() for link in worker.net_connections()]
        return {"refusal": f"{len(head.workers())} worker, {len(links)} sockets"}

    with mock_endpoint(answer) as endpoint:
        suite = load_suite("tabletop:pick_place", image_size=(64, 64))
        evaluate(suite, endpoint.url, tmp_path, ray=head.address, episodes=1, videos="none")
    assert "1 worker, 0 sockets" in json.dumps(runs.lines(tmp_path))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_driver_that_is_stopped_leaves_nothing_behind(head, tmp_path, stop):
    command = [*ROBOTRIAL, "eval", "tests.reach:ReachSuite", "--policy=tests.cluster.test_ray:Slow"]
    with subprocess.Popen(
        [*command, f"--out={tmp_path}", f"--ray={head.address}"],
        cwd=Path(__file__).parents[2],
        stderr=subprocess.PIPE,
        text=True,
    ) as driver:
        until(lambda: (tmp_path / "episodes.jsonl").exists() or driver.poll())
        assert head.workers()
        driver.send_signal(stop)
        errors = driver.communicate(timeout=20)[1]
    until(head.is_idle, 20)
    if stop == signal.SIGINT:
        assert (driver.returncode, errors) == (1, "Error: The run was interrupted.\n")
        assert head.is_clean()  # Of what a killed driver's worker left, too.


class Slow(Homing):
    def chunk(self, example, metadata):
        time.sleep(0.03)
        return super().chunk(example, metadata)


def test_a_cluster_that_is_small_or_busy_is_told_of(head, tmp_path, monkeypatch):
    import ray

    from robotrial.cluster import worker

    monkeypatch.setattr(worker, "PATIENCE_S", 1)
    with clusters.cluster_at(head.address):
        with pytest.raises(ConfigError, match="room for 1 workers, not 2"):
            evaluate(ReachSuite(), "idle", tmp_path, ray="auto", workers=2)
        ray.get(ray.util.placement_group([{"CPU": 1}]).ready())
        with pytest.raises(RobotrialError, match=r"no room for a worker for 1 s\. It is busy"):
            evaluate(ReachSuite(), "idle", tmp_path, ray="auto")
        assert ray.is_initialized()


def test_what_the_nodes_lack_is_refused_before_the_run(head, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "from tests.benchmarks.gym_envs import Slider\n"
        "from tests.reach import ReachSuite\n"
        "class Suite(ReachSuite): pass\n"
        "class Hold:\n"
        "    def step(self, action, state): return action\n"
    )
    (tmp_path / "preset.yaml").write_text(
        "format: 1\ncontroller: mine.py:Hold\n"
        "environment: {action: {names: [dx, dy], mode: delta, units: m/s, control_hz: 20}}"
    )
    out, options = tmp_path / "out", {"ray": "auto", "episodes": 1}
    with clusters.cluster_at(head.address):
        for name in ("Suite", "Slider"):
            with pytest.raises(ConfigError, match=r"mine\.py.*nodes lack.*module:Class"):
                evaluate(f"{tmp_path / 'mine.py'}:{name}", "idle", out, **options)
        with pytest.raises(ConfigError, match=r"mine\.py:Hold.*nodes lack"):
            evaluate(ReachSuite(), Homing, out, preset=tmp_path / "preset.yaml", **options)
        monkeypatch.syspath_prepend(tmp_path)
        with pytest.raises(ConfigError, match=r"The node .* cannot load this job.*No module named 'mine'"):
            evaluate("mine:Suite", "idle", out, **options)

        monkeypatch.setattr(ReachSuite, "versions", {"mujoco": "0.9"})
        with pytest.raises(ConfigError, match=r"has mujoco \d\.\d.*this machine has 0\.9"):
            evaluate(ReachSuite(), "idle", out, **options)
    assert not out.exists()


def test_a_node_with_another_robotrial_is_refused(head, add_node, tmp_path):
    (tmp_path / "robotrial-0.0.1.dist-info").mkdir()
    (tmp_path / "robotrial-0.0.1.dist-info" / "METADATA").write_text("Name: robotrial\nVersion: 0.0.1\n")
    (tmp_path / "robotrial.py").touch()
    add_node(tmp_path)
    with pytest.raises(ConfigError, match=r"has robotrial 0\.0\.1, and this machine has \d"):
        collect(PILL, 1, tmp_path / "out", ray=head.address)


def test_without_the_option_ray_is_not_imported(tmp_path):
    script = (
        "import sys, robotrial, robotrial.api.collect, robotrial.cli\n"
        "robotrial.evaluate('tests.reach:ReachSuite', 'idle', sys.argv[1], episodes=1, workers=1)\n"
        "assert not {'ray', 'robotrial.cluster'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=Path(__file__).parents[2], check=True)


def test_a_bad_address_is_told_of_at_once(head, tmp_path):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(RobotrialError, match="No Ray cluster answers"):
            evaluate(ReachSuite(), "idle", tmp_path, ray=f"127.0.0.1:{held.getsockname()[1]}")
    for address in ("local", "", "ray://127.0.0.1:1", "127.0.0.1:port"):
        with pytest.raises(ConfigError, match="HOST:PORT"):
            evaluate(ReachSuite(), "idle", tmp_path, ray=address)
