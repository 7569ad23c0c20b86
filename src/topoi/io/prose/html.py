"""The text of HTML and Markdown, with words parted wherever a browser would part them."""

import html
import re
from collections import Counter
from html.parser import HTMLParser

_FRONT_MATTER = re.compile(r"\A---\r?\n(?:\w[\w -]*:.*\n(?:[ \t-].*\n)*?)+---\r?\n")
_UNKNOWN_SECTION = re.compile(r"<!\[(?!CDATA\[|if |else\]|endif\])")  # The parser raises on one.
_NOT_PROSE = {"script", "style", "noscript", "template", "svg", "nav", "footer", "rp", "rt"}
# Any other element parts words, since pages invent their own.
_WITHIN_A_LINE = {
    *("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i"),
    *("ins", "kbd", "mark", "nobr", "rb", "rp", "rt", "ruby", "s", "samp", "small", "span", "strike", "strong"),
    *("sub", "sup", "time", "tt", "u", "var", "wbr"),
}
_SET_APART = {("/a", "a"), ("/del", "ins")}  # Neighbours that are never halves of one word.


def text_of_markdown(markdown: str) -> str:
    from markdown_it import MarkdownIt

    return text_of_html(MarkdownIt().render(_FRONT_MATTER.sub("", markdown)))


def text_of_html(markup: str) -> str:
    page = _Page()
    page.feed(_for_parser(markup))
    page.close()
    return "".join(page.pieces).strip()


def _for_parser(markup: str) -> str:
    """With what opens and never closes made text. The parser would search to the end from each."""
    for opening, closing in ("<!--", "-->"), ("<![CDATA[", "]]>"), ("<", ">"):
        closed, last_closing, rest = markup.rpartition(closing)
        markup = closed + last_closing + rest.replace(opening, html.escape(opening))
    return _UNKNOWN_SECTION.sub("&lt;![", markup)


class _Page(HTMLParser):
    """Keeps no tree: on unclosed tags and many line breaks, building one takes quadratic time."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._open: list[str] = []
        self._n_open: Counter[str] = Counter()
        self._n_hiding = 0  # Open elements that hold no prose.
        self._last_tag = ""  # With a slash if it closed an element; empty once text follows.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in _WITHIN_A_LINE:
            self._add("\n")
        elif (self._last_tag, tag) in _SET_APART:
            self._add(" ")
        self._open.append(tag)
        self._n_open[tag] += 1
        self._n_hiding += tag in _NOT_PROSE
        self._last_tag = tag

    def handle_endtag(self, tag: str) -> None:
        closed = None
        while self._n_open[tag] and closed != tag:  # It also closes whatever was left open inside it.
            closed = self._open.pop()
            self._n_open[closed] -= 1
            self._n_hiding -= closed in _NOT_PROSE
        if tag not in _WITHIN_A_LINE:
            self._add("\n")
        self._last_tag = f"/{tag}"

    def handle_data(self, data: str) -> None:
        is_note_mark = self._n_open["sup"] and data[:1].isdecimal()
        self._add(f" {data} " if is_note_mark else data)
        self._last_tag = ""

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self._add(data.removeprefix("CDATA["))

    def _add(self, text: str) -> None:
        if not self._n_hiding:
            self.pieces.append(text)
