"""A model's topics in the terminal, under their themes."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from rich.cells import cell_len, set_cell_size

from topoi.cli import terminal
from topoi.messages import counted
from topoi.models.base import TopicModel

LINES_AFTER = 6  # Room for the messages that follow, and the prompt.
INDENT = "  "
BETWEEN = " | "
CUT = "..."


def print_model(model: TopicModel) -> None:
    """A screen that is too small for a line for each topic gets their names side by side."""
    topics = model.topics()
    if model.fit_.themes is None:
        words = [_with_flags(_named_words(row.name, row.top_words), row.flags) for row in topics.itertuples()]
        terminal.print_frame(topics[["topic"]].assign(share=topics["share"].map("{:5.1%}".format), words=words))
        return
    themes = model.themes()
    width, height = terminal.results.size
    if not terminal.results.is_terminal:
        lines = _under_themes(themes, topics, _line_each)
    elif 1 + len(themes) + len(topics) + LINES_AFTER <= height:
        lines = [_cut(line, width) for line in _under_themes(themes, topics, _line_each)]
    else:
        lines = [_cut(line, width) for line in _under_themes(themes, topics, partial(_side_by_side, width=width))]
    terminal.print_text("\n".join(lines))


def _under_themes(themes: pd.DataFrame, topics: pd.DataFrame, listed: Callable[[pd.DataFrame], list[str]]) -> list[str]:
    lines = [f"{counted(len(topics), 'topic')} in {counted(len(themes), 'theme')}"]
    for theme, name, share, members in themes.itertuples(index=False):
        lines.append(terminal.one_line(f"Theme {theme} ({share:.1%}): {name}"))
        lines += listed(topics.iloc[members])
    return lines


def _line_each(topics: pd.DataFrame) -> list[str]:
    """Flags come before the words, where a narrow screen does not cut them off."""
    lines = []
    for topic, name, share, words, flags, _ in topics.itertuples(index=False):
        marks = f"({flags}) " if flags else ""
        lines.append(terminal.one_line(f"{INDENT}{topic:>3} {share:6.1%}  {marks}{_named_words(name, words)}"))
    return lines


def _side_by_side(topics: pd.DataFrame, width: int) -> list[str]:
    """Lines break only between topics."""
    lines: list[str] = []
    for row in topics.itertuples():
        title = terminal.one_line(_with_flags(f"{row.topic} {row.name}", row.flags))
        if lines and cell_len(lines[-1] + BETWEEN + title) <= width:
            lines[-1] += BETWEEN + title
        else:
            lines.append(INDENT + title)
    return lines


def _named_words(name: str, words: str) -> str:
    """A name that is only a list of the words is left out."""
    return words if " / " in name or name == words else f"{name}: {words}"


def _with_flags(text: str, flags: str) -> str:
    return f"{text} ({flags})" if flags else text


def _cut(line: str, width: int) -> str:
    return line if cell_len(line) <= width else set_cell_size(line, width - len(CUT)) + CUT
