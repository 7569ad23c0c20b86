"""The table of topics, which prints with its words."""

import shutil
import textwrap

import pandas as pd

COLUMNS = ["topic", "name", "share", "top_words", "flags", "theme"]
HEADING = "topic   share  name [flags], then top_words"
INDENT = " " * HEADING.index("name")
LEAST_WIDTH = 40


class TopicTable(pd.DataFrame):
    """A data frame that prints each topic's words under its name. pandas would drop them to fit a terminal."""

    @property
    def _constructor(self) -> type["TopicTable"]:
        """So that a choice of rows, such as `head()`, prints alike."""
        return TopicTable

    def __repr__(self) -> str:
        if self.empty or list(self.columns) != COLUMNS or self["share"].dtype.kind != "f":
            return repr(pd.DataFrame(self))
        width = max(shutil.get_terminal_size().columns, LEAST_WIDTH)
        lines = [HEADING]
        has_themes = (self["theme"] != self["topic"]).any()
        for topic, name, share, words, flags, theme in self.itertuples(index=False):
            title = f"{name} [{flags}]" if flags else str(name)
            title += f" (theme {theme})" if has_themes else ""
            lines += _wrapped(f"{topic!s:>5}  {share:6.1%}  ", title, width)
            lines += _wrapped(INDENT, str(words), width)
        return "\n".join(lines)


def _wrapped(start: str, text: str, width: int) -> list[str]:
    lines = textwrap.wrap(text, width, initial_indent=start, subsequent_indent=INDENT, break_on_hyphens=False)
    return lines or [start.rstrip()]
