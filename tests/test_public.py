"""Programs depend on these names. Add to them freely, but change or remove none."""

import inspect
import subprocess
import sys

import pytest

import robotrial

NAMES = """
    ActionSpec AddedAsset BagReport CacheSettings Check CodecError Collection Comparison ConfigError
    Conversion ConvertListener Dataset DatasetWriter DeployListener DepthMapping Diagnosis DoctorListener
    Env Episode EpisodeId EpochScore EvalListener Event Gripper KuavoRound KuavoScores Look Observation
    Pilot Policy PolicyError Renderer Reply RobotError RobotrialError Run Samples ScenarioBatch Schema Score
    SeedResult ServerLostError SimulatedEnv SimulationError Spec Step StorageError Suite Summary Task
    TaskInfo Touch TrainListener TrainingProgress TrainingResult Viewable Watchable WebsocketClientPolicy
    __version__ gym
"""
FUNCTIONS = {
    "add_asset": "path name * scale height_m up mass_kg glass english chinese aliases properties "
    "contents fixed folder overwrite",
    "collect": "task_name n_sample save_dir * start_id execution_mode format seed robot "
    "language image_size depth depth_range_mm renderer disturbance starvla preset "
    "overwrite workers ray on_progress",
    "compare": "baseline run more",
    "connect": "policy preset * realtime max_speed_per_s frozen_after_s environment checkpoint "
    "unnorm_key norm_mode api_key timeout_s connect_timeout_s",
    "convert": "config overrides * overwrite workers listener",
    "demo": "out * episodes listener",
    "deploy": "task config overrides * policy simulator dry_run yes out videos "
    "save_observations preset checkpoint unnorm_key norm_mode timeout_s listener",
    "doctor": "suite policy out * tasks max_episodes max_steps seed workers preset checkpoint "
    "unnorm_key norm_mode timeout_s max_batch renderer physics robot language "
    "image_size depth unseen listener",
    "evaluate": "suite policy out * tasks episodes first_episode max_steps seed workers preset "
    "checkpoint unnorm_key norm_mode latency_ms timeout_s max_batch renderer "
    "physics videos robot language image_size depth unseen against shard ray "
    "listener",
    "kuavo_sim": "task * seed first_episode episodes score_file record depth robot image_size "
    "camera_hz restart_s start_master on_ready on_round",
    "list_suites": "",
    "list_topic": "topic",
    "load_starvla": "ckpt_path * use_bf16 config_overrides device",
    "load_suite": "name * tasks seed physics renderer robot language image_size depth unseen",
    "look": "tasks save_dir * skip_skills execution_mode episodes first_episode seed robot "
    "language image_size renderer on_look",
    "merge": "shards out",
    "record_kuavo_bags": "task episodes folder * seed first_episode depth robot image_size camera_hz "
    "disturbance workers on_progress",
    "replay": "run task episode * variant camera image_size out suite",
    "report": "run csv",
    "scenario": "out * batch seed seed_path query from_records enable_llm llm_url llm_model "
    "llm_timeout_s generate_images template debug workers on_progress",
    "serve": "policy * host port preset checkpoint unnorm_key norm_mode use_bf16 "
    "config_overrides device idle_timeout_s api_key is_open tls_cert tls_key "
    "max_batch max_connections warm_up guard guard_timeout_s on_ready",
    "to_pil_preserve": "images scale_float",
    "train": "dataset * task method policy config overrides output_dir resume listener stop",
}


def test_the_public_names_are_these_and_each_loads():
    assert sorted(robotrial.__all__) == sorted([*NAMES.split(), *FUNCTIONS])
    assert all(getattr(robotrial, name) for name in robotrial.__all__)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_keeps_its_parameters(name):
    parameters = inspect.signature(getattr(robotrial, name)).parameters.values()
    by_name = {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}
    in_order, _, keywords = FUNCTIONS[name].partition("*")
    assert [each.name for each in parameters if each.name not in by_name] == in_order.split()
    assert by_name >= set(keywords.split())


def test_one_except_catches_every_error():
    errors = [getattr(robotrial, name) for name in robotrial.__all__ if name.endswith("Error")]
    assert errors
    assert all(issubclass(error, robotrial.RobotrialError) for error in errors)


def test_the_types_and_the_client_load_no_simulator():
    code = (
        "import sys; from robotrial import ConfigError, Policy, Spec, Suite, WebsocketClientPolicy\n"
        "assert not {'mujoco', 'numba', 'av'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
