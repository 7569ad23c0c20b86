"""Special rules for reviews, messages and transcripts: detecting which a corpus needs, and applying them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import median

from topoi.text import negation
from topoi.text.noise import quotes
from topoi.text.text_buffer import TextBuffer

EFFECTS = {
    "emoji": "emoji count as words",
    "fillers": "fillers such as um are removed",
    "handles": "handles, retweet marks and short links are removed",
    "negation": "negated words count apart",
    "quotes": "quoted messages are removed",
    "replies": "lines such as 'Ann wrote:' are removed",
    "speakers": "speaker tags are removed",
}
# Flags, then pictures. Skin tones are left out, so they change no word.
EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{2}|[\U0001f300-\U0001f3fa\U0001f400-\U0001f64f\U0001f680-\U0001f6ff\U0001f7e0-\U0001f7eb"
    "\U0001f90c-\U0001f9ff\U0001fa70-\U0001faff\u231a\u231b\u23f0\u23f3\u2600-\u2604\u2614\u2615\u261d\u2620\u2639"
    "\u263a\u2665\u26a0\u26a1\u26bd\u26be\u26c4\u26c5\u26d4\u2705\u2708-\u270d\u2728\u2744\u274c\u274e\u2753-\u2757"
    "\u2763\u2764\u2b50]"
)
LEAST_SHARE = 0.03  # Of the documents.
LEAST_SHARE_OF_TURNS = 0.3  # Of the lines.
FEWEST_TURNS = 3
LEAST_HESITATION = 0.002  # Of the words, as are the next two.
LEAST_NEGATION = 0.01
LEAST_OPINION = 0.04
FEWEST_NEGATIONS = 5
SHORT_MESSAGE = 80  # Words.

_EMOJI = re.compile(EMOJI)
_HANDLE = re.compile(r"@(?<![A-Za-z0-9_}]@)[A-Za-z0-9_]++(?:[.@-][A-Za-z0-9_]++)*+|/(?<=\bu/)[A-Za-z0-9_-]{3,}+")
_DOMAINS = "com|org|gov|edu|ly|co|io|be|gl|me|tv|tt|in|uk|de"  # Not net, for ASP.NET/MVC.
_SHORT_LINK = re.compile(rf"(?<![A-Za-z0-9./-])(?:[A-Za-z0-9-]++\.){{1,4}}(?:{_DOMAINS})/[!#-;=?-~]*+")
_RETWEET = re.compile(r"\bRT\b|\b(?:rt|MT|QT)(?=:? ?@)")
_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?[\])]?"
_NAME = r"[A-ZÀ-ÞА-Я][\w.'’-]{0,24}+"
_SPEAKER = re.compile(
    rf"""
    (?: ^ [ \t>*-]{{0,8}}+ (?: {_TIME} [ \t-]{{0,3}}+ )?+
        (?P<name> {_NAME} (?: [ ] (?: {_NAME} | \#?\d{{1,3}}+ ) ){{0,3}}+ ) (?: [ ] [(\[] [^()\[\]\n]{{1,30}}+ [)\]] )?+
      | (?<= [.?!][ ] ) (?P<inline> [A-Z][A-Z\d_.]{{0,24}}+ (?: [ ] [A-Z\d]{{1,24}}+ ){{0,2}}+ )
    ) \*{{0,2}}+ [ ]?+ : (?= [\s*] )
    | ^ \[? (?P<numbered> (?i: speaker | participant ) [ _] \w{{1,3}}+ ) (?: \] | [ \t]++ {_TIME} )
    """,
    re.VERBOSE | re.MULTILINE,
)
_HESITATIONS = "u+h+m*|u+m+|erm+|hm+|mm+|m+hm+|äh+m?|euh+|ehm+"
_HESITATION = re.compile(_HESITATIONS)
_FILLER = re.compile(
    rf"(?i:\b(?:{_HESITATIONS}|er|ah|eh|oh|huh|yeah|yep|okay|ok|gonna|wanna|gotta|kinda|sorta|I mean(?=,))\b"
    r"|[\[(](?:inaudible|unintelligible|crosstalk|laugh|chuckl|applause|pause|sigh|cough|music|silence)"
    r"[^\[\]()\n]{0,20}+[\])])"
)
_WORD = re.compile(r"[\w']++")
_OPINION = re.compile(
    "i|i'm|i've|my|me|love[ds]?|liked?|hate|great|good|bad|nice|awful|terrible|excellent|amazing|awesome|perfect|easy"
    "|happy|disappointed|recommend|works|working"
)


def found_in(sample: Sequence[str], language: str) -> list[str]:
    """The conventions that a sample of documents calls for."""
    texts = [text for text in sample if text.strip()]
    if not texts:
        return []
    least = LEAST_SHARE * len(texts)
    words = [_WORD.findall(text.lower().replace("’", "'")) for text in texts]
    counts = Counter(word for text in words for word in text)
    replies = [text for text in texts if any(quotes.attributions(text))]
    has_speakers = _has_speakers(texts)
    n_hesitations = sum(counts[word] for word in counts if _HESITATION.fullmatch(word) and word != "mm")
    hesitates = language == "en" and n_hesitations > max(1, LEAST_HESITATION * counts.total())  # Um is German too.
    # "Why is my card not working?" has the subject of "How does my card work?", and separating them blurs both.
    are_questions = 2 * sum("?" in text for text in texts) > len(texts) and median(map(len, words)) < SHORT_MESSAGE
    is_called_for = {
        "emoji": sum(not text.isascii() and bool(_EMOJI.search(text)) for text in texts) >= least / 10,
        "fillers": has_speakers or hesitates,
        "handles": sum(map(_is_post, texts)) >= least,
        "negation": not are_questions and _gives_opinions(counts, median(map(len, words)), language),
        "quotes": len(replies) >= least and 2 * sum(map(quotes.is_above_its_quote, replies)) > len(replies),
        "replies": len(replies) >= least,
        "speakers": has_speakers,
    }
    return [name for name in EFFECTS if is_called_for[name]]


def apply_conventions(buffer: TextBuffer, conventions: Collection[str]) -> None:
    if "quotes" in conventions:
        buffer.edit((start, stop, "\n") for start, stop in quotes.quoted(buffer.text))
    if "replies" in conventions:
        buffer.edit((start, stop, " ") for start, stop in quotes.removable_attributions(buffer.text))
    if "speakers" in conventions:
        buffer.replace(_SPEAKER, ".")
    if "fillers" in conventions:
        buffer.replace(_FILLER, " ")
    if "handles" in conventions:
        buffer.replace(_RETWEET, " ")
        buffer.replace(_SHORT_LINK, " ")
        buffer.replace(_HANDLE, " ")


def is_emoji(word: str) -> bool:
    return not word.isascii() and bool(_EMOJI.fullmatch(word))


def _is_post(text: str) -> bool:
    return bool(_HANDLE.search(text) or ("/" in text and _SHORT_LINK.search(text)))


def _has_speakers(texts: list[str]) -> bool:
    """Whether the same few names open many of the lines, or take turns within most of the texts."""
    tags = [Counter(tag[tag.lastgroup or 0] for tag in _SPEAKER.finditer(text)) for text in texts if ":" in text]
    overall = Counter(name for text in tags for name in text.elements())
    n_turns = sum(n for n in overall.values() if n > 1)
    n_lines = sum(bool(line.strip()) for text in texts for line in text.splitlines())
    n_dialogues = sum(len(text) > 1 and max(text.values()) > 1 for text in tags)
    return n_turns >= max(FEWEST_TURNS, LEAST_SHARE_OF_TURNS * n_lines) or 2 * n_dialogues > len(texts)


def _gives_opinions(counts: Counter[str], usual_length: float, language: str) -> bool:
    """Reviews and messages are short with many negations, or else are full of "I" and "great"."""
    n_negations = sum(counts[word] for word in negation.negators(language))
    has_negations = n_negations >= max(FEWEST_NEGATIONS, LEAST_NEGATION * counts.total())
    n_opinions = sum(counts[word] for word in filter(_OPINION.fullmatch, counts))
    has_opinions = language == "en" and n_opinions > LEAST_OPINION * counts.total()
    return (has_negations and usual_length < SHORT_MESSAGE) or has_opinions
