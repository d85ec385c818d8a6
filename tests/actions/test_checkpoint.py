import pytest

from robotrial.actions.checkpoint import Training, read_checkpoint
from robotrial.actions.normalization import Statistics
from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import MAX_BYTES
from tests.actions.helpers import write_openpi, write_run

EXPECTED = Statistics(min=(-0.8,) * 6 + (0,), max=(0.4,) * 6 + (1,), mask=(True,) * 6 + (False,))
SWELLING = "\n".join(
    ["framework: {name: '${k12}'}", "k0: x", *(f"k{n + 1}: '{f'${{k{n}}}' * 9}'" for n in range(12))]
).encode()


def read(path):
    return read_checkpoint(path).statistics("franka", "action", "min_max", 7)


@pytest.mark.parametrize(
    "inside", ["", "checkpoints", "checkpoints/steps_10.pt", "dataset_statistics.json", "config.yaml"]
)
def test_any_path_into_a_run_finds_it(tmp_path, inside):
    path = write_run(tmp_path / "run [1]") / inside
    assert read(path) == EXPECTED
    assert read_checkpoint(path).training.data_mix == "libero_all"


def test_another_runs_statistics_are_not_borrowed(tmp_path):
    other = write_run(tmp_path) / "other_run"
    (other / "checkpoints").mkdir(parents=True)
    for weights in (other / "checkpoints" / "steps_1.pt", other / "model.safetensors"):
        weights.touch()
        for path in (other, weights):
            with pytest.raises(ConfigError, match=r"has no dataset_statistics\.json"):
                read_checkpoint(path)


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(ConfigError, match=r"Cannot read --checkpoint .*steps_99\.pt"):
        read_checkpoint(write_run(tmp_path) / "checkpoints" / "steps_99.pt")


def test_openpi_statistics_are_named_by_asset_and_cut_to_the_robot(tmp_path):
    write_openpi(write_openpi(tmp_path), "droid")
    checkpoint = read_checkpoint(tmp_path)
    assert (checkpoint.family, list(checkpoint.datasets)) == (
        "openpi",
        ["droid", "physical-intelligence/libero"],
    )
    assert checkpoint.statistics("droid", "action", "q99", 7).q99 == (0.2,) * 6 + (1,)


def test_files_as_windows_saves_them(tmp_path):
    write_run(tmp_path, "datasets:\n\n  vla_data:\n    data_mix: libero_goal  # é\n")
    for file in (tmp_path / "config.yaml", tmp_path / "dataset_statistics.json"):
        text = file.read_text("utf-8").replace('"mask"', '"Mask"')
        file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read(tmp_path) == EXPECTED
    assert read_checkpoint(tmp_path).training.data_mix == "libero_goal"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"min": None}, "franka.action has no min.*--norm-mode q99 or mean_std"),
        ({"max": [1] * 14}, "franka.action.max has 14 values, but this robot needs 7"),
        ({"mask": [True]}, "franka.action.mask has 1 values"),
        ({"min": [0] * 6 + [float("nan")]}, r"franka.action.min\[6\] is nan"),
        ({"min": [0] * 6 + ["low"]}, r"Expected `float`.*franka.action.min\[6\]"),
        ({"max": [-1] * 7}, r"franka.action.max\[0\] is -1, below"),
        ({"MIN": [0] * 7}, "'min' is repeated"),
    ],
)
def test_bad_statistics_name_the_file_and_the_field(tmp_path, changes, message):
    with pytest.raises(ConfigError, match=f"dataset_statistics.json.*{message}"):
        read(write_run(tmp_path, **changes))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("dataset_statistics.json", b"", "not valid JSON"),
        ("dataset_statistics.json", b"[]", "should be a JSON object"),
        ("dataset_statistics.json", b"[" * 100_000, "not valid JSON"),
        ("dataset_statistics.json", b'{"franka": 1}', "franka should be an object"),
        ("dataset_statistics.json", b'{"franka": {"state": {}}}', "no franka.action, only: state"),
        ("dataset_statistics.json", b'{"franka": {}, "franka": {}}', "'franka' is repeated"),
        ("dataset_statistics.json", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("config.yaml", b"a: [", "not valid YAML"),
        ("config.yaml", b"- a", "has no fields"),
        ("config.yaml", b"\xff\xfea", "UTF-8"),
        ("config.yaml", b"[" * 10_000, "deeper than"),
        ("config.yaml", b"#" * (MAX_BYTES + 1), "larger than the limit"),
        ("config.yaml", b"datasets: {vla_data: {data_mix: [a]}}", "datasets.vla_data.data_mix"),
        ("config.yaml", b"datasets: {vla_data: {data_mix: '${nowhere}'}}", "nowhere"),
        ("config.yaml", SWELLING, "past the limit"),
        ("config.yaml", b"framework: {action_model: {action_horizon: 0}}", "action_horizon"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (write_run(tmp_path) / name).write_bytes(content)
    with pytest.raises(ConfigError, match=f"{name}.*{message}"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (None, Training()),
        ("{mix: a, other: '${unused}', datasets: {vla_data: {data_mix: '${mix}'}}}", Training("a")),
        ("{data: {data_mix: a, image_size: 8}, datasets: {vla_data: '${data}'}}", Training("a")),
        ("{framework: null, seed: '???', step: '${eval:1}'}", Training()),
        ("datasets: {vla_data: {default_image_resolution: [3, 8, 9]}}", Training(image_size=(8, 9))),
        ("datasets: {vla_data: {obs_image_size: [4, 5], image_size: [8, 9]}}", Training(image_size=(4, 5))),
        ("framework: {action_model: {future_action_window_size: 7}}", Training(chunk_rows=8)),
        (
            "framework: {action_model: {future_action_window_size: 7, action_horizon: 4}}",
            Training(chunk_rows=4),
        ),
    ],
)
def test_what_a_config_tells(tmp_path, config, expected):
    assert read_checkpoint(write_run(tmp_path, config)).training == expected
