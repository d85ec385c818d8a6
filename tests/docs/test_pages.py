"""What can be checked without running the manual's examples."""

import ast
import re
import shlex
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from typer.main import get_command

import robotrial
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.presets import get_preset
from robotrial.cli import app
from robotrial.sim.task_file import read_task
from tests.docs.pages import PAGES, ROOT, page, robotrial_arguments

CLI = get_command(app)
COMMANDS = {name: command for name, command in CLI.commands.items() if name != "asset"} | {
    f"asset {name}": command for name, command in CLI.commands["asset"].commands.items()
}
each_page = pytest.mark.parametrize("manual", PAGES.values(), ids=str)


def parse(arguments):
    """Raises as the command line would for an unknown or missing option, or a bad value. Runs nothing."""
    context = CLI.make_context("robotrial", arguments.copy())
    (name,) = (name for name in COMMANDS if arguments[: len(name.split())] == name.split())
    COMMANDS[name].make_context(name, arguments[len(name.split()) :], context)


def names_in(*files):
    return {word for file in files for span in page(file).code_spans for word in re.findall(r"[\w-]+", span)}


@each_page
def test_links_lead_somewhere(manual):
    for link in map(urlsplit, manual.links):
        if not link.scheme:
            target = (manual.path.parent / unquote(link.path)).resolve() if link.path else manual.path
            assert target.exists(), link.geturl()
            assert not link.fragment or unquote(link.fragment) in PAGES[target].anchors, link.geturl()


def test_every_page_is_listed_in_a_table_of_contents():
    contents = page("README.md"), page("docs/commands.md")
    listed = {(each.path.parent / urlsplit(link).path).resolve() for each in contents for link in each.links}
    assert {path for path in PAGES if path.parent != ROOT} <= listed


@each_page
def test_blocks_are_well_formed(manual):
    for block in manual.blocks:
        assert block.language in ("sh", "python", "yaml", "json", "toml", "text"), block.text
        if block.language == "python":
            ast.parse(block.text)
        if block.language == "yaml":
            yaml.safe_load(block.text)
        for arguments in filter(None, map(robotrial_arguments, block.commands)):
            parse(arguments)


def test_the_migration_tables_commands_parse():
    commands = [shlex.split(span) for span in page("docs/migrating.md").code_spans]
    ours = [words[1:] for words in commands if words[0] == "robotrial" and len(words) > 2]
    assert ours
    for arguments in ours:
        parse(arguments)


def test_the_options_that_the_text_names_exist():
    options = (option for command in COMMANDS.values() for option in command.params)
    known = {name.replace("_", "-") for option in options for name in (*option.opts, *option.secondary_opts)}
    # These pages also name other programs' options.
    others = page("docs/migrating.md"), page("docs/performance.md")
    spans = [span for manual in PAGES.values() if manual not in others for span in manual.code_spans]
    ours = [span for span in spans if span.startswith(("--", "robotrial ", *COMMANDS))]
    named = {
        word.replace("_", "-") for span in ours for word in span.split() if re.fullmatch(r"--[\w-]+", word)
    }
    assert named - known <= {"--help", "--version"}


def test_the_extras_that_are_installed_exist():
    declared = (ROOT / "pyproject.toml").read_text("utf-8").partition("[project.optional-dependencies]")[2]
    extras = set(re.findall(r"^(\w+) = \[", declared.partition("\n[")[0], re.MULTILINE))
    text = "".join(manual.text for manual in PAGES.values())
    lists = re.findall(r'(?:--extra |pip install "\.\[)([\w,]+)', text)
    assert {extra for each in lists for extra in each.split(",")} <= extras <= names_in("docs/commands.md")


def test_every_command_public_name_and_variable_is_listed():
    assert {f"robotrial {name}" for name in COMMANDS} <= set(page("docs/commands.md").code_spans)
    source = "".join(file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py"))
    variables = re.findall(r'"(ROBOTRIAL_[A-Z_]+)"', source)
    assert {*robotrial.__all__, *variables} <= names_in("docs/commands.md")


@pytest.mark.parametrize(
    ("topic", "file"), [("presets", "presets.md"), ("robots", "world.md"), ("conditions", "tasks.md")]
)
def test_the_reference_describes_all_that_is_listed(topic, file):
    assert set(robotrial.list_topic(topic)) <= names_in(f"docs/reference/{file}")


def test_the_presets_load(tmp_path):
    blocks = page("docs/reference/presets.md").blocks
    widths = []
    for number, block in enumerate(each for each in blocks if each.text.startswith("format:")):
        (file := tmp_path / f"{number}.yaml").write_text(block.text, "utf-8")
        widths.append(len(resolve_conventions(None, preset=get_preset(file)).spec.state))
    assert widths == [12, 8]


def test_the_parts_of_task_files_load(tmp_path):
    assets = ["mug", "tray", "candle", "pill", "alcohol", "glass", "apple", "banana", "cube", "scale", "bin"]
    others = {"parcel": ["black_parcel", "fabric_parcel"], "left_belt": "conveyor"}
    others |= dict.fromkeys(("doll", "child"), "baby_doll")
    components = {
        name: {"asset": asset, "on": "table"}
        for name, asset in ({each: each for each in assets} | others).items()
    }
    rest = {"format": 1, "robot": "franka", "scene": "kitchen", "instruction": {"en": "Do it"}}
    rest |= {"components": components, "goal": {"grasped": "mug"}}
    parts = [block.text for block in page("docs/reference/tasks.md").blocks]
    assert parts
    for part in parts:
        given = yaml.safe_load(part)
        missing = {field: value for field, value in rest.items() if field not in given}
        (file := tmp_path / "task.yaml").write_text(yaml.safe_dump(missing) + part, "utf-8")
        assert all(getattr(read_task(file), field) for field in given)
