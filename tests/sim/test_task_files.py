"""Task files: how they are found, read and refused."""

import json
from pathlib import Path

import pytest
import yaml

import robotrial
from robotrial.core.errors import ConfigError
from robotrial.sim.task_file import read_task
from tests.sim.worlds import make_task, task_text

FRUIT = task_text("""
    instruction: {en: "Lift the {fruit}", zh: "拿起{fruit}"}
    components:
      fruit: {asset: [apple, orange], x_m: [0.4, 0.5], y_m: 0}
    goal: {lifted: {item: fruit, height_m: 0.1}}
    expert:
      - pick: fruit
      - lift
""")
MUG = "components: {mug: {asset: mug, x_m: 0.5, y_m: 0}}\n"


def write(path, content=FRUIT):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + FRUIT.encode(),
        FRUIT.replace("\n", "\r\n\r\n"),
        FRUIT.encode("utf-16"),
        FRUIT.replace("components", "Components").replace("pick", "Pick").replace("zh:", "ZH:"),
        json.dumps(yaml.safe_load(FRUIT)),
        json.dumps(yaml.safe_load(FRUIT), indent="\t", ensure_ascii=False),
    ],
    ids=["BOM", "CRLF", "UTF-16", "case", "JSON", "JSON with tabs"],
)
def test_a_file_reads_alike_however_it_is_saved(tmp_path, content):
    suffix = "json" if content[:1] == "{" else "yaml"
    assert read_task(write(tmp_path / f"a.{suffix}", content)) == read_task(write(tmp_path / "clean.yaml"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("components: {a: {asset: appel, x_m: 0.5, y_m: 0}}", r"line 7, components.a: .*'appel'.*'apple'"),
        (MUG + "expert: [{pik: mug}]", r"line 8, expert: There is no skill 'pik'. Did you mean 'pick'"),
        (MUG + "goal: {graspd: mug}", r"no condition 'graspd'. Did you mean 'grasped'"),
        (MUG + "goal: {grasped: mugg}", r"goal: There is no component or role 'mugg'. Did you mean 'mug'"),
        (MUG + "goal: {grasped: mug, upright: mug}", "Name one condition"),
        (MUG + "goal: {contain: {item: mug}}", r"Add goal.contain.container"),
        (MUG + "instruction: {en: 'Take the {cup}'}", r"instruction.en: There is no component or role 'cup'"),
        (MUG + "instruction: {fr: Prends}", "no field 'fr'"),
        (MUG + "robot: panda2", "no robot 'panda2'"),
        (MUG + "scene: kichen", "Did you mean 'kitchen'"),
        (MUG + "format: 2", "format 2.*Upgrade"),
        (MUG + "roles: {table: {one_of: [mug]}}", "part of the room has that name"),
        (MUG + "time_bonus: {points: -5, limit_s: 1}", "0 or more"),
        ("components: {a: {asset: mug, x_m: 0.5, y_m: 0, z_m: 780}}", "z_m is 780.*-20 to 20"),
        ("components: {a: {asset: mug, on: table, after_s: [-3, 1]}}", "after_s is.*from 0"),
        (MUG + "max_steps: 0", "max_steps is 0"),
        (MUG + "shuffle: [[mug, mug]]", "listed twice"),
        (MUG + "roles: {mug: {one_of: [mug]}}", "has that name"),
        (MUG + "roles: {to: {by: mug, then: {glass: table}}}", "says nothing of mug"),
        (MUG + "ready_deg: {arm: [0, 0]}", "has 2 angles"),
        (MUG + "scene: workshop", "would rest on 'table'"),
        ("components: {a: {asset: mug, x_m: [0.6, 0.5], y_m: 0}}", "lower bound first"),
        ("components: {a: {asset: mug, x_m: 0.5}}", "both x_m and y_m"),
        ("components: {a: {asset: mug, x_m: .nan, y_m: 0}}", "components.a.x_m.*Give a number"),
        ("components: {a: {asset: mug, on: b}, b: {asset: tray, x_m: 0.5, y_m: 0}}", "not listed before it"),
        ("components: {a: {asset: mug, on: table, state: {contents: watr}}}", "Did you mean 'water'"),
    ],
)
def test_a_bad_task_is_refused_with_its_place_and_the_remedy(text, message):
    with pytest.raises(ConfigError, match=r"task\.yaml.*" + message):
        make_task(text)


def test_a_users_folder_adds_to_a_built_in_suite(tmp_path, monkeypatch):
    built_in = Path(robotrial.__file__).parent / "sim/tasks/kuavo/sim_task1.yaml"
    write(tmp_path / "kuavo/sim_task4.yaml", built_in.read_bytes())
    write(tmp_path / "mine/Fruit.YML")
    monkeypatch.setenv("ROBOTRIAL_TASKS", str(tmp_path))
    assert [task.name for task in robotrial.load_suite("kuavo").tasks] == [
        f"sim_task{n}" for n in (1, 2, 3, 4)
    ]
    assert robotrial.load_suite("sim_task4").name == "kuavo"
    assert "mine" in robotrial.list_suites()
    assert robotrial.load_suite("mine:fruit", language="zh").tasks[0].instruction == "拿起{fruit}"


def test_a_users_file_never_replaces_a_built_in_task(tmp_path, monkeypatch):
    write(tmp_path / "kuavo/sim_task1.yaml")
    monkeypatch.setenv("ROBOTRIAL_TASKS", str(tmp_path))
    with pytest.raises(ConfigError, match=r"sim_task1\.yaml has the name of"):
        robotrial.load_suite("kuavo")


def test_a_file_or_a_folder_is_a_suite(tmp_path):
    folder = tmp_path / "10:30"
    write(folder / "a.yaml"), write(folder / "b.yaml"), write(folder / "notes.txt", "no task")
    write(folder / "._a.yaml", b"\0\5")
    assert [task.name for task in robotrial.load_suite(folder).tasks] == ["a", "b"]
    assert [task.name for task in robotrial.load_suite(f"{folder}:1").tasks] == ["b"]
    assert [task.name for task in robotrial.load_suite(folder / "b.yaml").tasks] == ["b"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("pick_plase", {}, "Did you mean 'pick_place'"),
        ("kuavo:sim_task9", {}, "no kuavo task 'sim_task9'.*sim_task1, sim_task2"),
        ("absent/task.yaml", {}, "no file or folder"),
        ("tabletop", {"physics": "stock"}, "Leave out --physics"),
        ("tabletop", {"image_size": (0, 5)}, "image_size"),
        ("tabletop", {"image_size": 96}, "a height and a width"),
        ("libero_goal", {"robot": "kuavo"}, "--robot cannot be set"),
    ],
)
def test_a_bad_choice_of_suite_is_refused(name, options, message):
    with pytest.raises(ConfigError, match=message):
        robotrial.load_suite(name, **options)


def test_a_suite_has_one_robot_and_one_language(tmp_path):
    write(tmp_path / "a.yaml"), write(tmp_path / "b.yaml", task_text(MUG + "robot: kuavo"))
    with pytest.raises(ConfigError, match="a is for franka, b is for kuavo"):
        robotrial.load_suite(tmp_path)
    assert len(robotrial.load_suite(tmp_path, robot="kuavo_left").spec.action.names) == 8
    with pytest.raises(ConfigError, match="b has no instruction in zh"):
        robotrial.load_suite(tmp_path, robot="franka", language="zh")


def test_a_task_file_runs_and_an_edit_stops_its_resume(tmp_path):
    file, options = write(tmp_path / "fruit.yaml"), {"episodes": 2, "workers": 1, "videos": "none"}
    assert robotrial.evaluate(file, "expert", tmp_path / "run", **options).successes == 2
    write(file, FRUIT.replace("[0.4, 0.5]", "[0.4, 0.6]"))
    with pytest.raises(ConfigError, match=r"fruit\.file_digest: was"):
        robotrial.evaluate(file, "expert", tmp_path / "run", **options)


@pytest.mark.parametrize(
    ("fields", "more", "message"),
    [
        ("[mug, apple], state: {fill: 0.5}", "", r"a \(apple\) cannot be filled"),
        ("[candle, apple], state: {lit: true}", "", r"a \(apple\) has no flame"),
        ("apple, belt_m_s: 0.1", "", "has no belt"),
        ("apple, state: {door_deg: 10}", "", "has no door"),
        ("microwave, state: {door_deg: 200}", "", "from 0 to 110"),
        ("apple", "expert: [wait: {until: {pressed: a}}]", "expert.0.wait.*has no button"),
    ],
)
def test_what_an_asset_cannot_do_is_refused_before_any_episode(tmp_path, fields, more, message):
    text = task_text(f"components: {{a: {{on: table, asset: {fields}}}}}\n{more}")
    with pytest.raises(ConfigError, match=f"^mine: .*{message}"):
        robotrial.load_suite(write(tmp_path / "mine.yaml", text)).make_env("mine")


def test_a_robot_is_named_in_any_letter_case(tmp_path):
    suite = robotrial.load_suite(write(tmp_path / "a.yaml", task_text(MUG + "robot: Kuavo")))
    assert suite.robot.name == "kuavo"


def test_a_tasks_title_names_what_is_always_the_same(tmp_path):
    text = """
        instruction: {en: "Put the {a} in the {b} on the {table}"}
        components: {b: {asset: bowl, on: table}, a: {asset: [apple, orange], on: b}}
        """
    (task,) = robotrial.load_suite(write(tmp_path / "a.yaml", task_text(text))).tasks
    assert task.instruction == "Put the {a} in the bowl on the table"


def test_a_class_may_give_plain_data(tmp_path):
    code = """
from robotrial import Task

class Mine(Task):
    def init_conditions(self):
        return {"grasped": "fruit"}

    def get_expert_skill_sequence(self):
        return [*self.expert, "go_home", {"pick": "fruit"}]
"""
    write(tmp_path / "hooks.py", code)
    expected = FRUIT.replace("{lifted: {item: fruit, height_m: 0.1}}", "{grasped: fruit}")
    assert read_task(write(tmp_path / "a.yaml", FRUIT + "class: hooks.py:Mine\n")) == read_task(
        write(tmp_path / "b.yaml", expected + "  - go_home\n  - pick: fruit\n")
    )
