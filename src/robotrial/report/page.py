"""`report.html`: one page that opens from disk, with no script and no network."""

from collections import Counter, defaultdict
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from robotrial.core.episode import Episode
from robotrial.evaluation.folder import RunFolder
from robotrial.evaluation.scores import Summary


def render_report(folder: RunFolder, summary: Summary) -> str:
    episodes = sorted(folder.episodes.values(), key=lambda episode: episode.id)
    videos: defaultdict[str, list[tuple[Episode, str]]] = defaultdict(list)
    for episode in episodes:
        if (video := folder.paths.video(episode.id)).exists():
            videos[episode.task].append((episode, quote(video.relative_to(folder.root).as_posix())))
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["percent"] = "{:.1%}".format
    return templates.get_template("page.html").render(
        run=folder.run,
        summary=summary,
        labels=folder.run.task_labels(),
        errors=Counter(episode.error for episode in episodes if episode.error).most_common(),
        videos=videos,
    )
