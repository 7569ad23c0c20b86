"""A WhatsApp chat, as Android and iOS export it in any locale."""

import logging
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple, TextIO

from topoi.errors import InputError
from topoi.io.chunking import whole
from topoi.io.records.tabulating import Record

logger = logging.getLogger(__name__)

_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202b\u202c\u2068\u2069\ufeff")) | {0x202F: " ", 0xA0: " "}
_HALF = r"[^\W\d][^\d\]\-–:]{0,12}?"  # PM, p. m., nachm., 오후
_STAMP = re.compile(
    r"(?P<bracket>\[)?(?P<a>\d{1,4})(?P<separator>[-/.]) ?(?P<b>\d\d?)[-/.] ?(?P<c>\d{1,4})\.?[,،]? "
    r"(?:à |um |às |klo )?"
    rf"(?P<before>{_HALF})? ?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))? ?(?P<after>{_HALF})?"
    r"(?(bracket)\] | [-–] )"
)
_AFTERNOON = re.compile(r"p\.? ?m|nachm|abends|mittags|.*(?:tarde|noche|noite)|오후|下午|晚上|中午|午後|م|ös|ch", re.I)
_NO_TEXT = re.compile(
    r"<[^<>]*+>|\S+\.\w{3,4} \([^()]*+\)|null|This message was deleted\.?|You deleted this message\.?"
)
_EDITED = re.compile(r"<This message was edited>$")
_ORDERS = {"day first": (2, 1, 0), "month first": (2, 0, 1), "year first": (0, 1, 2)}  # Of year, month and day.


class _Message(NamedTuple):
    stamp: re.Match[str]
    lines: list[str]
    is_notice: bool


def is_chat(head: str) -> bool:
    lines = [line for line in head.translate(_MARKS).splitlines() if line.strip()][:200]
    stamps = [stamp for stamp in map(_STAMP.match, lines) if stamp]
    n_signed = sum(": " in stamp.string[stamp.end() :][:80] for stamp in stamps)
    return any(map(_STAMP.match, lines[:3])) and n_signed >= max(len(stamps) / 3, 1) and len(stamps) > len(lines) / 50


def read_chat(stream: TextIO, source: str) -> Iterator[Record]:
    """Notices, which have no sender, are no messages. One that held only a picture is empty."""
    messages = _messages(whole(stream, source))
    if not messages:
        raise InputError(f"{source} has no WhatsApp messages, which start with a date and a time. Check the format.")
    times = _times([message.stamp for message in messages], source)
    for message, time in zip(messages, times, strict=True):
        author, colon, first = message.lines[0].partition(": ")
        if colon:
            is_placeholder = message.is_notice or _NO_TEXT.fullmatch(first.strip())
            text = "\n".join(["" if is_placeholder else first, *message.lines[1:]])
            yield {
                "text": _EDITED.sub("", text.strip()).strip(),
                "author": author.strip("~ "),
                "date": time.isoformat(),
            }


def _messages(content: str) -> list[_Message]:
    messages: list[_Message] = []
    for written in content.splitlines():
        line = written.translate(_MARKS)
        if stamp := _STAMP.match(line):
            # iOS puts a direction mark before its own words, such as "image omitted".
            is_notice = bool(stamp["bracket"]) and written.partition(": ")[2].startswith("\u200e")
            messages.append(_Message(stamp, [line[stamp.end() :]], is_notice))
        elif messages:
            messages[-1].lines.append(line)
    return messages


def _times(stamps: list[re.Match[str]], source: str) -> list[datetime]:
    """The order of day and month is the phone's. The right one gives real dates, that run forward with least gaps."""
    if len(stamps[0]["a"]) == 4:
        orders = ["year first"]
    else:
        orders = ["day first"] if stamps[0]["separator"] == "." else ["day first", "month first"]
    readings = {order: times for order in orders if (times := _read_as(stamps, order))}
    if not readings and not (times := _read_as(stamps, "year first")):
        raise InputError(f"The dates of {source} fit no order of day, month and year. Export the chat again.")
    readings = readings or {"year first": times}
    best = min(readings, key=lambda order: sum(abs(b - a).days for a, b in pairwise(readings[order])))
    if any(times != readings[best] for times in readings.values()):
        logger.warning("The dates of %s may have the day or the month first. Reading them with the %s.", source, best)
    return readings[best]


def _read_as(stamps: list[re.Match[str]], order: str) -> list[datetime]:
    try:
        return [_time(stamp, order) for stamp in stamps]
    except ValueError:
        return []


def _time(stamp: re.Match[str], order: str) -> datetime:
    year, month, day = (int(stamp["abc"[place]]) for place in _ORDERS[order])
    hour = int(stamp["hour"])
    if (half := stamp["before"] or stamp["after"]) and hour <= 12:
        hour = hour % 12 + 12 * bool(_AFTERNOON.match(half))
    return datetime(year + 2000 * (year < 100), month, day, hour, int(stamp["minute"]), int(stamp["second"] or 0))
