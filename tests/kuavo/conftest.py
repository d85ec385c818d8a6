import pytest

CONFIG = """\
rosbag: {rosbag_dir: bags, lerobot_dir: out}
dataset:
  eef_type: rq2f85
  which_arm: both
  task_description: 分拣玩具
  resize: {width: 32, height: 24}
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A config file in the working folder, beside an empty `bags`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bags").mkdir()
    (tmp_path / "convert.yaml").write_text(CONFIG, encoding="utf-8")
    return tmp_path / "convert.yaml"
