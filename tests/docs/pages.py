"""The manual, read as GitHub reads it: its pages, their fenced blocks, and the commands in those."""

import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    title: str | None  # The name of the file that it shows.
    is_run: bool

    @property
    def commands(self):
        """The words of each command, if it is a shell block. A closing `&` is left out."""
        lines = self.text.replace("\\\n", " ").replace(" && ", "\n").splitlines()
        split = (shlex.split(re.sub(r"(^|\s)#\s.*", "", line).rstrip(" &")) for line in lines)
        return [words for words in split if words] if self.language == "sh" else []


@dataclass(frozen=True)
class Page:
    path: Path

    def __str__(self):
        return self.path.relative_to(ROOT).as_posix()

    @cached_property
    def text(self):
        return self.path.read_text("utf-8")

    @cached_property
    def tokens(self):
        return MarkdownIt().enable("table").parse(self.text)

    @cached_property
    def blocks(self):
        return [
            Block(
                token.info.partition(" ")[0],
                token.content,
                next(iter(re.findall(r'title="(.+)"', token.info)), None),
                is_run=not re.match(r"<!-- not run: \w.+ -->", before.content),
            )
            for before, token in self._after_each()
            if token.type == "fence"
        ]

    @cached_property
    def anchors(self):
        headings = (token.content for before, token in self._after_each() if before.type == "heading_open")
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    @property
    def links(self):
        return [span.attrs.get("href") or span.attrs["src"] for span in self._spans("link_open", "image")]

    @property
    def code_spans(self):
        return [span.content for span in self._spans("code_inline")]

    def _after_each(self):
        return zip(self.tokens, self.tokens[1:], strict=False)

    def _spans(self, *kinds):
        return [span for token in self.tokens for span in token.children or () if span.type in kinds]


PAGES = {path: Page(path) for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])}


def page(name):
    return PAGES[ROOT / name]


def robotrial_arguments(words):
    """What follows `robotrial`, however it is launched; or None in another program's command."""
    return words[words.index("robotrial") + 1 :] if "robotrial" in words else None
