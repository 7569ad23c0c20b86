"""The JSON that Twitter and Telegram export."""

import html
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import TextIO

from topoi.io.chunking import whole
from topoi.io.records.json_records import Json, values_in
from topoi.io.records.tabulating import Record

_ASSIGNMENT = re.compile(r"\s*+(?:window\.YTD|Grailbird\.data)\.[\w.]++\s*+=", re.IGNORECASE)
TWEET_FILE = re.compile(r"(?:.*/)?tweets?(?:-part[0-9]+)?\.js")
_TELEGRAM = re.compile(
    r'"type":\s*+"(?:(?:personal|bot)_chat|saved_messages|(?:private|public)_(?:channel|group|supergroup))"'
    r'|"about":\s*+"[^"]{0,200}Telegram'
)


def is_twitter(head: str) -> bool:
    return bool(_ASSIGNMENT.match(head))


def read_twitter(stream: TextIO, source: str) -> Iterator[Record]:
    """Tweets, likes or direct messages: JSON that a script assigns to a name."""
    content = whole(stream, source)
    assignment = _ASSIGNMENT.match(content)
    content = content[assignment.end() if assignment else 0 :].rstrip().removesuffix(";")
    for value in values_in(io.StringIO(content), source):
        for item in _items(value):
            messages = _items(_at(item, "dmConversation", "messages"))
            for post in messages or [item]:
                inner = (_at(post, key) for key in ("tweet", "like", "messageCreate", "noteTweet"))
                record = _tweet(next(filter(None, inner), post))
                if record["text"] or record["id"]:
                    yield record


def _tweet(tweet: Json) -> Record:
    date = _text(tweet, "created_at") or _text(tweet, "createdAt")
    with suppress(ValueError):
        date = datetime.strptime(date, "%a %b %d %H:%M:%S %z %Y").isoformat()
    texts = (_text(tweet, *path) for path in (["full_text"], ["fullText"], ["text"], ["core", "text"]))
    return {
        "id": next(filter(None, (_text(tweet, key) for key in ("id_str", "id", "tweetId", "noteTweetId"))), ""),
        "text": html.unescape(next(filter(None, texts), "")),
        "author": _text(tweet, "user", "screen_name") or _text(tweet, "senderId"),
        "date": date,
        "likes": _text(tweet, "favorite_count"),
        "retweets": _text(tweet, "retweet_count"),
        "in_reply_to": _text(tweet, "in_reply_to_screen_name"),
    }


def is_telegram(head: str) -> bool:
    return head.lstrip().startswith("{") and bool(_TELEGRAM.search(head[:1000]))


def read_telegram(stream: TextIO, source: str) -> Iterator[Record]:
    """One chat, or all those of an account. Notices, such as that someone joined, are no messages."""
    for export in values_in(stream, source):
        for chat in [export, *_items(_at(export, "chats", "list")), *_items(_at(export, "left_chats", "list"))]:
            for message in _items(_at(chat, "messages")):
                if _at(message, "type") != "service":
                    # Text with any formatting is a list of runs.
                    runs = _items(_at(message, "text")) or [_at(message, "text")]
                    yield {
                        "text": "".join(_text(run) or _text(run, "text") for run in runs),
                        "author": _text(message, "from") or _text(message, "from_id") or _text(chat, "name"),
                        "date": _text(message, "date"),
                        "chat": _text(chat, "name"),
                        "message_id": _text(message, "id"),
                    }


def _at(value: Json, *path: str) -> Json:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Json, *path: str) -> str:
    found = _at(value, *path)
    return found if isinstance(found, str) else ""


def _items(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
