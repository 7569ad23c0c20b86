"""The tables of topics and of themes, which print in full."""

import shutil
import textwrap

import pandas as pd

COLUMNS = ["topic", "name", "share", "top_words", "flags", "theme"]
HEADING = "topic   share  name [flags], then top_words"
THEME_COLUMNS = ["theme", "name", "share", "topics"]
THEME_HEADING = "theme   share  name, then topics"
INDENT = " " * HEADING.index("name")
LEAST_WIDTH = 40


class TopicTable(pd.DataFrame):
    """A data frame that prints a topic's words, or a theme's topics, under its name. pandas would drop them."""

    @property
    def _constructor(self) -> type["TopicTable"]:
        """So that a choice of rows, such as `head()`, prints alike."""
        return TopicTable

    def __repr__(self) -> str:
        if self._has(COLUMNS):
            return self._as_topics()
        if self._has(THEME_COLUMNS):
            return self._as_themes()
        return repr(pd.DataFrame(self))

    def _has(self, columns: list[str]) -> bool:
        return not self.empty and list(self.columns) == columns and self["share"].dtype.kind == "f"

    def _as_topics(self) -> str:
        lines = [HEADING]
        has_themes = (self["theme"] != self["topic"]).any()
        for topic, name, share, words, flags, theme in self.itertuples(index=False):
            title = f"{name} [{flags}]" if flags else str(name)
            title += f" (theme {theme})" if has_themes else ""
            lines += _entry(topic, share, title, words)
        return "\n".join(lines)

    def _as_themes(self) -> str:
        lines = [THEME_HEADING]
        for theme, name, share, topics in self.itertuples(index=False):
            lines += _entry(theme, share, name, topics)
        return "\n".join(lines)


def _entry(number: object, share: float, title: object, details: object) -> list[str]:
    return [*_wrapped(f"{number!s:>5}  {share:6.1%}  ", str(title)), *_wrapped(INDENT, str(details))]


def _wrapped(start: str, text: str) -> list[str]:
    width = max(shutil.get_terminal_size().columns, LEAST_WIDTH)
    lines = textwrap.wrap(text, width, initial_indent=start, subsequent_indent=INDENT, break_on_hyphens=False)
    return lines or [start.rstrip()]
