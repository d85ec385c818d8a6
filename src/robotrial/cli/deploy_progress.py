"""What `deploy` prints beyond what `eval` does: the checks, the guard's counts and how the clock was kept."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from robotrial.cli.progress import ProgressDisplay
from robotrial.core.episode import Episode
from robotrial.evaluation.scores import Summary
from robotrial.kuavo.deploy.listener import DeployListener

_MAX_CLIPPINGS_SHOWN = 3


class DeployDisplay(ProgressDisplay, DeployListener):
    def __init__(self, verbose: bool, resumes: bool) -> None:
        super().__init__(Path())
        self._verbose, self._resumes = verbose, resumes
        self._timed: list[Episode] = []

    def checked(self, facts: Mapping[str, str]) -> None:
        self._show_facts(facts)
        self._say("Nothing is amiss. This was a dry run: nothing has moved.", "bold")

    def placed(self, out: Path) -> None:
        self.out = out

    def notice(self, text: str) -> None:
        self._say(text, "yellow")

    def played(self, episode: Episode) -> None:
        if "clipped_steps" in episode.measures:  # Only a robot on ROS has a guard and a clock.
            self._timed.append(episode)
        if self._verbose:
            measures = "".join(f", {name} {value:g}" for name, value in episode.measures.items())
            self._say(f"Episode {episode.episode}: {episode.outcome} after {episode.steps} steps{measures}")
            for event in episode.events:
                self._say(f"  step {event.step}: {event.kind}: {event.detail}")
        super().played(episode)

    def stopped(self, summary: Summary) -> None:
        self._bar.stop()
        self._show_motion()
        if self._resumes:
            super().stopped(summary)
        elif summary.episodes:
            self._say(f"Stopped: {summary}. What was played is kept in {self.out}.")

    def show_result(self, summary: Summary) -> None:
        self._show_motion()
        if self._resumes:
            super().show_result(summary)
        else:
            self._say(f"{summary}. Report: {self.out / 'report.html'}", "bold")

    def _show_motion(self) -> None:
        if not (episodes := self._timed):
            return
        steps = sum(episode.steps for episode in episodes)
        clipped, missed = (
            sum(each.measures[name] for each in episodes) for name in ("clipped_steps", "missed_ticks")
        )
        events = (event for episode in episodes for event in episode.events if event.kind == "clipped")
        causes = Counter(event.detail.partition(":")[0] for event in events).most_common(_MAX_CLIPPINGS_SHOWN)
        mostly = f" (mostly {', '.join(cause for cause, _ in causes)})" if causes else ""
        line = f"Of {steps} actions, the guard clipped {clipped:g}{mostly}. Ticks missed: {missed:g}."
        if rates_hz := [each.measures["camera_hz"] for each in episodes if "camera_hz" in each.measures]:
            line += f" The slowest camera gave {min(rates_hz):g} Hz."
        self._say(line, "yellow" if clipped or missed else None)
