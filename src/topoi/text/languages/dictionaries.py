"""Finding the stems of Korean and Japanese, which takes dictionaries too heavy for a plain install."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from topoi.errors import InputError
from topoi.text.text_buffer import Edit

if TYPE_CHECKING:
    from fugashi import Tagger
    from kiwipiepy import Kiwi

logger = logging.getLogger(__name__)

EXTRAS = {"ja": "japanese", "ko": "korean"}
_MODULES = {"ja": ("fugashi", "unidic_lite"), "ko": ("kiwipiepy",)}
_KOREAN_NOUNS = ("NNG", "NNP", "XR")
_KOREAN_VERBS = ("VV", "VA")
_JAPANESE_CONTENT = ("名詞", "動詞", "形容詞", "形状詞", "副詞")
_TAGGING = threading.Lock()  # A tagger's words point into a buffer that its next call overwrites.


def installed(languages: Iterable[str]) -> list[str]:
    """Those of the languages that have their dictionary. A missing one is named."""
    found = []
    for language in sorted(EXTRAS.keys() & set(languages)):
        if _is_installed(language):
            found.append(language)
        else:
            logger.warning("%s endings are removed only roughly. %s", EXTRAS[language].title(), _remedy(language))
    return found


@lru_cache(maxsize=2**17)
def korean_stems(word: str) -> str:
    """The nouns of a word, written together as they were, and its verbs as a dictionary lists them."""
    morphemes = _kiwi().tokenize(word)
    nouns = "".join(part.form if part.tag in (*_KOREAN_NOUNS, "XPN") else " " for part in morphemes)
    verbs = [f"{part.form}다" for part in morphemes if part.tag.startswith(_KOREAN_VERBS)]
    return " ".join([*nouns.split(), *verbs])


def japanese_stems(run: re.Match[str]) -> Iterator[Edit]:
    """Each word in its dictionary form. Particles and endings become commas, which no phrase crosses."""
    with _TAGGING:
        words = [(word.surface, word.feature.pos1, word.feature.orthBase) for word in _tagger()(run[0])]
    start = run.start()
    for written, part_of_speech, base in words:
        is_content = part_of_speech in _JAPANESE_CONTENT
        yield start, start + len(written), f" {base or written} " if is_content else "、"
        start += len(written)


@cache
def _kiwi() -> "Kiwi":
    _require("ko")
    from kiwipiepy import Kiwi

    return Kiwi(num_workers=1)


@cache
def _tagger() -> "Tagger":
    _require("ja")
    import unidic_lite
    from fugashi import Tagger

    return Tagger(f'-d "{unidic_lite.DICDIR}"')  # It would prefer any other UniDic that is installed.


def _require(language: str) -> None:
    if not _is_installed(language):
        raise InputError(f"This recipe reads {EXTRAS[language].title()} with a dictionary. {_remedy(language)}")


def _is_installed(language: str) -> bool:
    return all(map(find_spec, _MODULES[language]))


def _remedy(language: str) -> str:
    return f"To install the dictionary: pip install 'topoi[{EXTRAS[language]}]'"
