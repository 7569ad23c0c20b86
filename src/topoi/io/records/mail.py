"""Mail: one message, or a mailbox."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import chain

from topoi.errors import InputError, TooLargeError
from topoi.io.files.opening import LARGEST_WHOLE, File, decode
from topoi.io.prose.html import text_of_html
from topoi.io.records.tabulating import Record

TEXT = ("subject", "body")

# Not every program escapes a line of the body that starts with From, so the date must be there too.
_POSTMARK = re.compile(rb"From .{0,300}(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .{5,12} [0-9]{1,2}:[0-9]{2}")
_ESCAPED = re.compile(rb">+From ")
_HEADER = re.compile(r"([!-9;-~]++):|[ \t]")


def is_mailbox(head: str) -> bool:
    first, _, rest = head.lstrip().partition("\n")
    return bool(_POSTMARK.match(first.encode(errors="replace")) and _HEADER.match(rest))


def is_message(head: str) -> bool:
    """It starts with headers that only a mail program writes."""
    headers = [_HEADER.match(line) for line in re.split(r"\r?\n\r?\n", head, maxsplit=1)[0].splitlines()]
    names = {header[1].lower() for header in headers if header and header[1]}
    return all(headers) and "from" in names and not names.isdisjoint(["message-id", "mime-version", "received"])


def read_message(file: File, encoding: str | None) -> Iterator[Record]:
    yield _record(file.read(), file.name, encoding)


def read_mailbox(file: File, encoding: str | None) -> Iterator[Record]:
    """Messages are cut apart here because `mailbox` needs a path, which a packed file or a pipe lacks."""
    message: bytearray | None = None
    with file.binary() as stream:
        blocks = iter(lambda: stream.readline(LARGEST_WHOLE), b"")
        for written in chain.from_iterable(block.splitlines(keepends=True) for block in blocks):  # Also at a bare CR.
            line = written.removeprefix(b"\xef\xbb\xbf").removesuffix(b"\x1a")
            if _POSTMARK.match(line):
                if message is not None:
                    yield _record(bytes(message), file.name, encoding)
                message = bytearray()
            elif message is not None:
                message += line[1:] if _ESCAPED.match(line) else line
                if len(message) > LARGEST_WHOLE:
                    raise TooLargeError(f"A message in {file.name} is over {LARGEST_WHOLE // 10**6} MB. Remove it.")
            elif line.strip():
                raise InputError(f"{file.name} is no mailbox: it must start with a line 'From SENDER DATE'.")
    if message is not None:
        yield _record(bytes(message), file.name, encoding)


def _record(data: bytes, source: str, encoding: str | None) -> Record:
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        body = _body(message, source, encoding)
    except RecursionError as error:
        raise InputError(f"A message in {source} is nested too deeply. Remove it.") from error
    names = {"subject": "Subject", "sender": "From", "to": "To", "date": "Date", "message_id": "Message-ID"}
    record = {field: _header(message, name, source, encoding) for field, name in names.items()}
    return record | {"body": body.replace("\r\n", "\n").strip(), "date": _date(record["date"])}


def _body(part: Message, source: str, encoding: str | None) -> str:
    """Its text without attachments. Of the same text in several forms, the plain one."""
    if part.get_content_disposition() == "attachment":
        return ""
    if part.is_multipart():
        parts = [inner for inner in part.get_payload() if isinstance(inner, Message)]
        if part.get_content_subtype() == "alternative":
            parts.sort(key=lambda inner: inner.get_content_type() != "text/plain")
            return next(filter(str.strip, (_body(inner, source, encoding) for inner in parts)), "")
        return "\n\n".join(filter(None, (_body(inner, source, encoding) for inner in parts)))
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes) or part.get_content_type() not in ("text/plain", "text/html"):
        return ""
    text = _decoded(data, part.get_content_charset(), source, encoding)
    return text_of_html(text) if part.get_content_subtype() == "html" else text


def _header(message: Message, name: str, source: str, encoding: str | None) -> str:
    value = message.get(name, "")
    try:
        pieces = decode_header(value)
    except HeaderParseError:
        pieces = [(str(value), None)]
    texts = (text if isinstance(text, str) else _decoded(text, charset, source, encoding) for text, charset in pieces)
    return " ".join("".join(texts).split())


def _decoded(data: bytes, charset: str | None, source: str, encoding: str | None) -> str:
    """Mail names its own character sets, some of which do not exist. Programs call anything ASCII."""
    if charset and charset != "us-ascii":
        with suppress(LookupError, ValueError):
            return data.decode(charset, errors="replace")
    return decode(data, source, encoding)


def _date(written: str) -> str:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(written)
        return (time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None).isoformat()
    return written
