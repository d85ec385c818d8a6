"""What the report costs: to write and to open at 10,000 episodes, and to measure during an episode."""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import msgspec

import robotrial
from robotrial.core.episode import EpisodeId
from robotrial.evaluation.folder import RunPaths, load_trajectory, read_run
from robotrial.evaluation.stages import StageWatch
from robotrial.evaluation.timing import append_times, read_times
from robotrial.reporting.html import write_page


def grow(root: Path, episodes: int, tasks: int) -> None:
    """Copy a short real run's episodes, with their times and trajectories, until there are so many."""
    record = read_run(root)
    real, times = [*record.episodes.values()], read_times(record.paths.times)
    plan = [replace(record.run.tasks[0], name=f"task_{n}", episodes=episodes // tasks) for n in range(tasks)]
    run, lines = replace(record.run, tasks=tuple(plan)), []
    record.paths.times.unlink()
    for index, id_ in enumerate(run.episode_ids()):
        source = real[index % len(real)]
        lines.append(msgspec.json.encode(copy := replace(source, task=id_.task, episode=id_.number)))
        append_times(record.paths.times, [replace(copy, time_s=times[source.id])])
        record.paths.trajectory(id_).parent.mkdir(exist_ok=True)
        record.paths.trajectory(id_).hardlink_to(record.paths.trajectory(source.id))
    (root / "episodes.jsonl").write_bytes(b"\n".join(lines))
    (root / "run.json").write_bytes(msgspec.json.encode(run))


def page(root: Path) -> None:
    from playwright.sync_api import sync_playwright

    robotrial.evaluate("tabletop:pick_place", "expert", root, episodes=10, workers=1, videos="none")
    grow(root, 10_000, 100)
    record, writes_s = read_run(root), []
    for _ in range(3):
        started_s = time.perf_counter()
        write_page(record, record.summary())
        writes_s.append(time.perf_counter() - started_s)
    file = root / "report.html"
    print(f"10,000 episodes: written in {median(writes_s):.2f} s, {file.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        drawn = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
        tab.goto(file.as_uri())
        print(f"Opened and drawn in {tab.evaluate(drawn) / 1000:.2f} s")
        started_ms = tab.evaluate("performance.now()")
        tab.fill("[name=words]", "green")
        print(f"Searched in {(tab.evaluate(drawn) - started_ms) / 1000:.2f} s")


def stages(root: Path) -> None:
    for name in ("tabletop:pick_place", "libero_object:0"):
        suite = robotrial.load_suite(name)
        env = suite.make_env(task := suite.tasks[0].name)
        robotrial.evaluate(suite, "expert", root / task, episodes=5, workers=1, videos="none")
        stepping_s = watching_s = 0.0
        for number in range(5):
            env.reset(episode := EpisodeId(task, number))
            watch = StageWatch(env)
            for action in load_trajectory(RunPaths(root / task).trajectory(episode)).actions:
                started_s = time.perf_counter()
                env.step(action)
                stepped_s = time.perf_counter()
                watch.advance()
                if number:  # The first warms up.
                    watching_s += time.perf_counter() - stepped_s
                    stepping_s += stepped_s - started_s
        print(f"{name}: following the stages adds {watching_s / stepping_s:.1%} to the physics")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (page, stages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    for part in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))
