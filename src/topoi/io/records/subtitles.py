"""Subtitles and transcripts: SubRip, WebVTT, SubViewer and SubStation Alpha."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TextIO

from topoi.errors import InputError
from topoi.io.chunking import bare_lines
from topoi.io.records.tabulating import Record

MOST_WORDS = 100  # Automatic captions have no full stops.

_TIME = r"(?:([0-9]{1,4}):)?([0-9]{1,2}):([0-9]{1,2})(?:[.,][0-9]{1,3})?"
_TIMING = re.compile(rf"\s*+{_TIME}(?:\s*+-->\s*+{_TIME}|,{_TIME}\s*+$)")
_DIALOGUE = re.compile(rf"Dialogue:[^,]*+,{_TIME},[^,]*+,[^,]*+,([^,]*+),(?:[^,]*+,){{4}}(.*)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s([^<>]*+)>")
_MARKUP = re.compile(r"</?[A-Za-z0-9][^<>]*+>|\{\\[^{}]*+\}")
_SENTENCE_END = re.compile(r"(?<!\.\.)[.!?。！？؟।♪][\"'”’)\]]?$")


class _Cue(NamedTuple):
    start: int  # Seconds.
    speaker: str
    lines: list[str]


def is_subtitles(head: str) -> bool:
    lines = [line for line in head[:2000].splitlines() if line.strip()]
    return head.lstrip().startswith(("WEBVTT", "[Script Info]")) or any(map(_TIMING.match, lines[:2]))


def read_subtitles(stream: TextIO, source: str) -> Iterator[Record]:
    """Cues are cut to fit a screen, so they are joined until a sentence or a speaker's turn ends."""
    opening: _Cue | None = None
    words: list[str] = []
    shown: list[str] = []
    for cue in _cues(bare_lines(stream, source), source):
        # Rolling captions show the last line again, above the new one.
        is_rolling = shown and cue.lines[:1] == shown[-1:] and not _SENTENCE_END.search(shown[-1])
        lines = cue.lines[1:] if is_rolling else cue.lines
        shown = cue.lines or shown
        if opening and words and (cue.speaker != opening.speaker or _is_whole(words)):
            yield _record(opening, words)
            words = []
        opening = opening if words else cue
        words += " ".join(lines).split()
    if opening and words:
        yield _record(opening, words)


def _is_whole(words: list[str]) -> bool:
    return len(words) >= MOST_WORDS or bool(_SENTENCE_END.search(words[-1]))


def _record(opening: _Cue, words: list[str]) -> Record:
    return {"text": " ".join(words), "speaker": opening.speaker, "start_seconds": str(opening.start)}


def _cues(lines: Iterable[str], source: str) -> Iterator[_Cue]:
    timing: re.Match[str] | None = None
    texts: list[str] = []
    n_cues = 0
    for line in _without_notes(lines):
        if dialogue := _DIALOGUE.match(line):
            n_cues += 1
            yield _cue(dialogue, re.split(r"\\[Nnh]", dialogue[5]), dialogue[4])
        elif following := _TIMING.match(line):
            n_cues += 1
            if timing:
                yield _cue(timing, _without_next_name(texts))
            timing = following
            texts = []
        else:
            texts.append(line)
    if timing:
        yield _cue(timing, texts)
    if not n_cues:
        raise InputError(f"{source} has no subtitles, whose times are as in 00:00:01,000 --> 00:00:02,000.")


def _without_next_name(lines: list[str]) -> list[str]:
    """What stands above the times is the next cue's number or, after an empty line, its name."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    is_numbered = len(filled) > 1 and lines[filled[-1]].strip().isdecimal()
    is_named = len(lines) > 1 and not lines[-2] and bool(lines[-1].strip())
    return lines[: filled[-1]] if is_numbered or is_named else lines


def _without_notes(lines: Iterable[str]) -> Iterator[str]:
    """WebVTT has blocks of comment and of style among its cues."""
    previous = ""
    is_note = False
    for line in lines:
        if not previous or not line:
            is_note = line.split()[:1] in (["NOTE"], ["STYLE"], ["REGION"], ["WEBVTT"])
        is_note = is_note and not _TIMING.match(line)
        if not is_note:
            yield line
        previous = line


def _cue(timing: re.Match[str], lines: list[str], speaker: str = "") -> _Cue:
    hours, minutes, seconds = (int(number or 0) for number in timing.groups()[:3])
    voice = _VOICE.search(" ".join(lines))
    plain = (html.unescape(_MARKUP.sub("", line)).strip() for line in lines)
    return _Cue(3600 * hours + 60 * minutes + seconds, voice[1] if voice else speaker, list(filter(None, plain)))
