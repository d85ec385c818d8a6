import shutil
from dataclasses import replace

import pytest

from robotrial import evaluate
from tests.reach import Homing, ReachSuite


class Rude(Homing):
    def chunk(self, example, metadata):
        if metadata["episode"] == 0:
            raise ValueError("<script>document.title = 'ran'</script>")
        return super().chunk(example, metadata)


@pytest.mark.browser
def test_the_report_opens_from_disk_and_keeps_text_as_text(tmp_path):
    from playwright.sync_api import sync_playwright

    out = tmp_path / "my run #1"
    evaluate(ReachSuite(), Rude, out, episodes=3, workers=1)
    problems, addresses = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: addresses.append(request.url))
        page.goto((out / "report.html").as_uri())
        assert page.title() == "reach · robotrial"
        assert "4 of 4; 95% interval 51.0% to 100.0%), 2 errors" in page.inner_text("#score")
        assert "<script>document.title" in page.inner_text("#errors")
        assert "go to the <b>middle</b> & 停下" in page.inner_text("#tasks")
        page.evaluate("document.querySelector('video').play()")
        page.wait_for_function("document.querySelector('video').currentTime > 0")
    assert not problems
    assert all(address.startswith(("file:", "data:")) for address in addresses)


class Alike(ReachSuite):
    tasks = tuple(replace(task, instruction="go to the middle") for task in ReachSuite.tasks)


def test_tasks_with_one_instruction_are_told_apart(tmp_path):
    evaluate(Alike(), "idle", tmp_path, episodes=1, workers=1, videos="none")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert ">near</td>" in page
    assert ">far</td>" in page
