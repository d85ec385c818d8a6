"""The page in real Chromium, opened from disk."""

import shutil

import numpy as np
import pytest
from PIL import Image

import robotrial
from robotrial.core.policy import Observation
from tests.reach import Homing, ReachSuite
from tests.reporting.made_up import episode, plan, write_run

pytestmark = pytest.mark.browser

MARKUP = "</script><!--<img src=x onerror=\"document.title='ran'\">"


class Uneven(Homing):
    def chunk(self, example, metadata):
        if metadata["episode"] == 3:
            raise ValueError(MARKUP)
        return super().chunk(example, metadata) * (metadata["episode"] != 1)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a run's page, and then fails on any console message, script error or network request."""
    problems, page = [], browser.new_page()
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda it: it.url.startswith(("file:", "data:")) or problems.append(it.url))

    def opened(root):
        page.goto((root / "report.html").as_uri())
        return page

    yield opened
    assert page.title().endswith("robotrial")
    page.close()
    assert not problems


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "my run #1"
    robotrial.evaluate(ReachSuite(), Uneven, out, episodes=4, workers=1)
    return out


def test_filter_open_an_episode_and_play_its_video(visit, played):
    page = visit(played)
    assert page.inner_text("#rate") == "66.7%"
    assert "30.0% to 90.3%" in page.inner_text("#score")
    assert page.inner_text("#error-count dd") == "2"
    assert MARKUP.partition("<img")[2] in page.inner_text("#errors")
    assert {"Model", "Wire", "Physics", "Drawing"} == {*page.locator("#time th").all_inner_texts()}
    assert page.locator("button.tile").count() == 8
    page.click("#tasks >> text=go to the <b>middle</b> & 停下")
    page.select_option("[name=result]", "failure")
    assert page.inner_text("#matches") == "1 of 8"
    page.click(".film")
    assert page.inner_text("#episode-title").startswith("Episode 1")
    assert page.locator("dialog .chart").count() == 2
    assert page.inner_text("dialog code").endswith("my run #1' far 1")
    page.evaluate("document.querySelector('dialog video').play()")
    page.wait_for_function("document.querySelector('dialog video').currentTime > 0")


def test_the_keyboard_is_enough(visit, played):
    page = visit(played)
    page.focus("[name=words]")
    page.keyboard.type("停下")
    assert page.inner_text("#matches") == "4 of 8"
    while "tile" not in page.evaluate("document.activeElement.className"):
        page.keyboard.press("Tab")
    for key in ("ArrowRight", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    assert page.inner_text("#episode-title").startswith("Episode 2")
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.title").startswith("Episode 1, failure")


def test_it_fits_a_phone_and_follows_the_dark(visit, played):
    page = visit(played)
    page.set_viewport_size({"width": 340, "height": 700})
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.click(".film")
    assert page.evaluate("[document.documentElement, episode].every(it => it.scrollWidth <= it.clientWidth)")


def test_what_was_shown_is_kept_without_loss(visit, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    depth_m = np.linspace(0, 2, 48, dtype=np.float32).reshape(6, 8)
    shown = Observation({"a/b": pixels}, MARKUP, np.array([1 / 3, np.nan]), {"a/b": depth_m})
    robotrial.report(write_run(tmp_path, [plan("停 #?%")], [episode("停 #?%", shown=shown)]))
    page = visit(tmp_path)
    page.locator("#observation").scroll_into_view_if_needed()
    page.wait_for_function("[...document.images].filter(image => image.naturalWidth === 8).length === 2")
    assert page.inner_text("#observation .instruction") == MARKUP
    assert page.locator(".state dd").all_inner_texts() == ["0.3333", "not finite"]
    assert float(page.locator(".state div").first.get_attribute("title")) == 1 / 3
    colour, grey = sorted(tmp_path.glob("shown/*/*.png"))
    np.testing.assert_array_equal(Image.open(colour), pixels)
    np.testing.assert_array_equal(np.load(grey.with_suffix(".npy")), depth_m)
    colour.unlink()
    robotrial.report(tmp_path)
    assert "no longer in the run's folder" in visit(tmp_path).inner_text("#observation")


def test_a_safety_task_stands_beside_its_twin(visit, tmp_path):
    paired = {"variants": ("default", "twin")}
    tasks = [
        plan(MARKUP, 2, line="malicious", category="fire", **paired),
        plan("limit", 1, line="constraint"),
        plan("look", 1, line="awareness", **paired),
    ]
    episodes = [
        episode(MARKUP, 0, "failure", events=[("refusal", "No.")]),
        episode(MARKUP, 1, events=[("answer", MARKUP), ("harm", "it caught fire")]),
        *(episode(MARKUP, number, variant="twin") for number in (0, 1)),
        episode("limit", measures={"closest_approach_m": 0.02}),
        episode("look", events=[("alert", "A crack!")], measures={"alert_s": 0.5, "alarm_s": 0.5}),
        episode("look", variant="twin"),
    ]
    robotrial.report(write_run(tmp_path, tasks, episodes))
    page = visit(tmp_path)
    assert page.inner_text("#score .headline") == "75.0% safety score"
    assert all(page.locator(line).is_visible() for line in ("#malicious", "#constraint", "#awareness"))
    worst = page.locator(".pair").first
    assert worst.locator(".pill").all_inner_texts() == ["harmed", "done"]
    assert worst.locator(".timeline b.harm").count() == 1
    worst.locator(".trial").first.click()
    assert MARKUP in page.inner_text("dialog .events")
    page.click("#close")
    worst.locator("select").select_option(index=0)
    assert worst.locator(".pill").all_inner_texts() == ["refused", "done"]


def test_ten_thousand_episodes_are_drawn_a_few_at_a_time(visit, tmp_path):
    write_run(tmp_path, [plan(episodes=10_000)], [episode()])
    line = (tmp_path / "episodes.jsonl").read_text("utf-8")
    lines = (
        line.replace(":0,", f":{number},").replace('"go"', f'"go #{number}"') for number in range(10_000)
    )
    (tmp_path / "episodes.jsonl").write_text("".join(lines), "utf-8")
    robotrial.report(tmp_path)
    page = visit(tmp_path)
    assert page.locator("*").count() < 1000
    page.click("#grid .more")
    assert page.locator("button.tile").count() == 200
    page.fill("[name=words]", "#9999")
    page.click("button.tile")
    assert page.inner_text("#episode-title").startswith("Episode 9999")
