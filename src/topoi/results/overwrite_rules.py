"""What a command may write over: only topoi's own earlier output of the same kind, unchanged and not now read."""

import os
from collections.abc import Sequence
from pathlib import Path

from topoi.errors import FileError, InputError
from topoi.io.counts import sidecars
from topoi.io.files.folders import STORE_HEADER
from topoi.model_file import current_version
from topoi.models import registry
from topoi.report import page_data
from topoi.results import name_tables, table_files
from topoi.storage import output_record
from topoi.storage.atomic import require_closed
from topoi.storage.output_record import Kind, Record

MODEL = "model.topoi"
TOPICS = "topics.csv"
THEMES = "themes.csv"
DOCUMENTS = "documents.csv"
SUMMARY = "summary.csv"
THEME_SUMMARY = "theme-summary.csv"
WORKBOOK = "documents.xlsx"
REPORT = "report.html"
STORE = "corpus"
WORKBENCH = "workbench"
FIT_FILES: dict[str, Kind] = {
    MODEL: "fit",
    TOPICS: "fit",
    THEMES: "fit",
    DOCUMENTS: "fit",
    SUMMARY: "fit",
    THEME_SUMMARY: "fit",
    WORKBOOK: "fit",
    "changes.csv": "fit",
    REPORT: "report",
    "passages.csv": "fit",
    "choice.csv": "fit",
}
_NAME_TABLES = {TOPICS: name_tables.has_only_topics_of, THEMES: name_tables.has_only_themes_of}
_SUFFIXES = {"table": table_files.SUFFIXES, "report": (".html", ".htm")}
_CALLED = {"fit": "one of the results of a fit", "names": "a file of names", "export": "from write_report"}

Inputs = Sequence[Path | str | None]


def check(target: Path | None, kind: Kind, inputs: Inputs = ()) -> None:
    """Refuse an output that cannot be written, or that would replace what it must not."""
    if target is None:
        return
    nearest = next((folder for folder in target.absolute().parents if folder.exists()), target)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise FileError(f"Cannot write {target}: {nearest} is not a writable folder. Choose another --out.")
    if target.exists():
        _check_replaceable(target, kind, inputs)
        require_closed(target)
    if kind in _SUFFIXES and target.suffix.lower() not in ("", *_SUFFIXES[kind]):
        raise InputError(f"topoi writes no {kind} as {target.suffix}. End the name in {', '.join(_SUFFIXES[kind])}.")


def check_fit(folder: Path, inputs: Inputs = ()) -> None:
    for name, kind in FIT_FILES.items():
        check(folder / name, kind, inputs)
    if not folder.exists() and folder.suffix.lower() in table_files.SUFFIXES:
        raise InputError(
            f"A fit writes a folder of files, not {folder.name}. Name a folder; topoi apply writes a table."
        )


def require_no_text(folder: Path) -> None:
    if quoting := _others_with_text(folder):
        raise InputError(
            f"{quoting[0]} holds text of the documents, which --no-excerpts keeps out of the results. "
            "Move it, or choose another --out."
        )


def kind_of(path: Path) -> Kind | None:
    """What topoi wrote this file as. None if it is a user's, or holds changes that would be lost with it."""
    path = path.resolve()
    if entry := Record(path.parent).unchanged(path.name):
        return entry.kind
    if not (output_record.is_listed(path) and is_of_fit(path.with_name(MODEL))):
        return None
    # A model may have been saved again in Python. Whatever replaces it first takes over its work.
    loses_nothing = path.name == MODEL or (path.name in _NAME_TABLES and _adds_nothing_to_model(path))
    return "fit" if loses_nothing else None


def typed_in(folder: Path) -> list[Path]:
    """The tables of topics and themes that hold changes which the model beside them lacks."""
    tables = [folder / name for name in _NAME_TABLES]
    return [table for table in tables if output_record.is_listed(table) and kind_of(table) is None]


def is_of_fit(model: Path) -> bool:
    """Whether a model file lies among the other results of its fit."""
    beside = [model.with_name(name) for name in FIT_FILES if name != MODEL]
    is_model = model.name == MODEL and output_record.is_listed(model) and current_version.FORMAT.matches(model)
    return is_model and any(map(output_record.is_listed, beside))


def has_text_in_tables(folder: Path) -> bool:
    """Whether a fit was written without --no-excerpts, whichever of its files have since been moved away."""
    if (folder / SUMMARY).exists():
        return True
    entries = Record(folder).entries
    report = folder / REPORT
    was_written_so = bool(entries[SUMMARY] and entries[DOCUMENTS] and entries[DOCUMENTS][-1].quotes)
    return was_written_so and (has_excerpts(report) or not report.exists())


def has_excerpts(report: Path) -> bool:
    """By what it holds, since a copy that no record lists gives away as much."""
    return report.is_file() and os.access(report, os.R_OK) and page_data.has_documents(report.read_bytes())


def _check_replaceable(target: Path, kind: Kind, inputs: Inputs) -> None:
    if not target.is_file():
        raise FileError(f"Cannot write {target}: it is a folder or a device. Give the name of a file.")
    if any(map(target.samefile, _files_read(inputs))):
        raise InputError(f"Writing {target} would replace the input. Choose another --out.")
    found = kind_of(target)
    if found is None and target.name in _NAME_TABLES and output_record.is_listed(target):
        options = " ".join(f"--names {table}" for table in typed_in(target.parent))
        raise FileError(
            f"{target} was changed after topoi wrote it, so it is not replaced. If you typed names in it, put them "
            f"in the model: topoi edit {target.with_name(MODEL)} {options}. "
            "If you moved topics to other themes in it, also give the INPUT and the same moves with --move. "
            "Otherwise move the file."
        )
    if found is None:
        raise FileError(
            f"{target} is not as topoi wrote it, or is not topoi's, so it is not replaced. "
            "Move or remove it, or choose another --out."
        )
    if found != kind:
        raise FileError(f"{target} is {_CALLED.get(found, f'a {found}')}, so it is not replaced. Choose another --out.")


def _others_with_text(folder: Path) -> list[Path]:
    """Outputs that hold text and that a fit does not replace. They were asked for, so they are not removed."""
    recorded = [folder / name for name, entries in Record(folder).entries.items() if entries[-1].quotes]
    quoting = filter(has_excerpts, folder.glob("*.htm*"))
    stores = [header.parent for at in ("*", f"{WORKBENCH}/*") for header in folder.glob(f"{at}/{STORE_HEADER}")]
    found = sorted([*recorded, *quoting, *stores])
    return [path for path in found if path.exists() and path.name not in (*FIT_FILES, STORE)]


def _files_read(inputs: Inputs) -> list[Path]:
    """Those of a folder or a glob are not among them: they are a user's, since topoi's own are passed over."""
    named = [Path(name).expanduser() for name in inputs if name]
    files = [path for path in named if os.path.isfile(path)]
    labels = [sidecars.beside(file, sidecars.LABELS) for file in files]
    vocabularies = map(sidecars.find_vocabulary, files)
    return [file for file in (*files, *labels, *vocabularies) if file and os.path.isfile(file)]


def _adds_nothing_to_model(table: Path) -> bool:
    """Whether all that a table of topics or themes says is in the model beside it."""
    return _NAME_TABLES[table.name](table, registry.load(table.with_name(MODEL)))
