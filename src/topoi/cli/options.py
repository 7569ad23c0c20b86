"""The options that several commands share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, Token, validators

from topoi.errors import InputError
from topoi.io.options import ReadOptions

if TYPE_CHECKING:
    from topoi.io.source import Source
    from topoi.text.recipe import Recipe

Input = Annotated[
    str,
    Parameter(
        allow_leading_hyphen=True, help="A table, a folder, glob or archive of documents, or - for standard input."
    ),
]
Count = Annotated[int | None, Parameter(validator=validators.Number(gte=1))]
ModelFile = Annotated[Path, Parameter(help="A model.topoi file.")]
# The shell leaves the ~ of --out=~/x as it is. What is checked must be what is written.
AT_HOME = Parameter(converter=lambda _, tokens: Path(tokens[0].value).expanduser())
Target = Annotated[Path, AT_HOME]
TableFile = Annotated[
    Path | None, AT_HOME, Parameter(help="A .csv, .tsv, .xlsx or .parquet file to write, in place of printing.")
]
NoExcerpts = Annotated[bool, Parameter(help="Keep no copy of the text, and make the report safe to pass on.")]
Scheduler = Annotated[str | None, Parameter(help="The address of a Dask scheduler to do the work.", metavar="ADDRESS")]
Threads = Annotated[Count, Parameter(help="By default, one a core. The result is the same.")]


def _codes(kind: type, tokens: Sequence[Token]) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for token in tokens:
        column, _, values = token.value.rpartition("=")
        if not (column and _items(values)):
            raise InputError(f"Give a column and its values, as in --missing rating=6,7; got {token.value!r}.")
        codes.setdefault(column, []).extend(_items(values))
    return codes


CODES = Parameter(converter=_codes, accepts_keys=False, n_tokens=1, allow_repeating=True, metavar="COLUMN=VALUES")


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class Reading(ReadOptions):
    text: Annotated[list[str], Parameter(show_default=False, json_list=False)] = field(default_factory=list)
    missing: Annotated[dict[str, list[str]] | None, CODES] = None

    def source(self, where: str, *option_files: Path | None) -> "Source":
        from topoi.io.source import Source

        return Source(where, self, passed_over=[path.resolve() for path in option_files if path])


@Parameter(name="*", group="Cleaning")
@dataclass(frozen=True)
class Cleaning:
    """
    Args:
        language: A code such as de or zh, or none. For several: en,de. By default detected.
        conventions: Any of emoji,fillers,handles,negation,quotes,replies,speakers, or none; by default detected.
        stop_words: A file of more words or phrases to remove, one a line.
        keep_words: A file of words or phrases to keep, one a line.
        replacements: A file with lines such as: nyc = new york
        passages: Cut documents into passages of about so many words; 0 does not. By default a few long ones are cut.
        min_documents: Remove words found in fewer documents; by default it scales with the corpus.
        no_stems: Count each form of a word apart.
        no_phrases: Do not join words into phrases.
        keep_boilerplate: Leave in signatures and other repeated text.
    """

    language: str | None = None
    conventions: str | None = None
    stop_words: Path | None = None
    keep_words: Path | None = None
    replacements: Path | None = None
    passages: int | None = None
    min_documents: Count = None
    no_stems: bool = False
    no_phrases: bool = False
    keep_boilerplate: bool = False

    @property
    def files(self) -> list[Path | None]:
        return [self.stop_words, self.keep_words, self.replacements]

    def on_top_of(self, earlier: "Recipe") -> "Recipe":
        """A model's recipe with what these options add or change."""
        own = self.recipe()
        plain = Cleaning().recipe()
        changed = {name: value for name, value in vars(own).items() if value != getattr(plain, name)}
        changed["stop_words"] = [*earlier.stop_words, *own.stop_words]
        changed["keep_words"] = [*earlier.keep_words, *own.keep_words]
        changed["replacements"] = {**earlier.replacements, **own.replacements}
        if own.language is not None:
            changed |= {"other_languages": own.other_languages, "stop_lists": {}, "builtin_stop_words": True}
        if self.passages == 0:
            changed["passage_words"] = None
        return replace(earlier, **changed)

    def recipe(self) -> "Recipe":
        from topoi.text.recipe import Recipe

        languages = _items(self.language)
        conventions = [name for name in _items(self.conventions) if name != "none"]
        return Recipe(
            language=languages[0] if languages else None,
            other_languages=languages[1:],
            conventions=None if self.conventions is None else conventions,
            stop_words=read_list(self.stop_words),
            keep_words=read_list(self.keep_words),
            replacements=read_pairs(self.replacements, "=", "nyc = new york"),
            passage_words=self.passages or None,
            min_documents=self.min_documents,
            stem=not self.no_stems,
            phrases=not self.no_phrases,
            strip_boilerplate=not self.keep_boilerplate,
        )


def read_list(path: Path | None) -> list[str]:
    """Entries one a line, or parted by commas."""
    return [entry for line in _lines(path) for entry in _items(line)]


def read_pairs(path: Path | None, separator: str, example: str) -> dict[str, str]:
    pairs = {}
    for line in _lines(path):
        name, found, value = line.partition(separator)
        if not found or name.strip() in pairs:
            raise InputError(f"In {path}, the line {line!r} repeats a name or is not like {example!r}. Mend it.")
        pairs[name.strip()] = value.strip()
    return pairs


def as_topic(text: str) -> int | str:
    return int(text) if text.strip().isdecimal() else text


def _items(text: str | None) -> list[str]:
    return [item.strip() for item in (text or "").split(",") if item.strip()]


def _lines(path: Path | None) -> list[str]:
    return [
        line for line in (read_text(path).splitlines() if path else []) if line.strip() and not line.startswith("# ")
    ]


def read_text(path: Path) -> str:
    from topoi.io.files.opening import File, decode

    return decode(File.at(path).read(), str(path), None)
