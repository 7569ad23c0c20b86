"""Saving a renamed model over itself, with the results beside it that show its names."""

from functools import partial
from pathlib import Path

from topoi.cli import outputs, targets
from topoi.cli.outputs import Output
from topoi.models import model_file, naming
from topoi.models.base import TopicModel
from topoi.report import page_data


def save_renamed(model: TopicModel, names: dict[int, str], path: Path, names_file: Path) -> list[Path]:
    """`names` are those that the model has just been given. Returns the files that were written."""
    path = path.resolve() if path.is_symlink() else path
    is_of_fit = targets.is_of_fit(path)
    files = {path: Output("fit" if is_of_fit else "model", partial(model_file.write, model))}
    if is_of_fit:
        topics = path.with_name(targets.TOPICS)
        if topics.exists() and not topics.samefile(names_file):  # The table that the names came from has them.
            targets.check(topics, "fit")
            files[topics] = outputs.fit_table(model.topics())
        # A suggested name stays as the page has it, which may be without its rare words.
        names = naming.given_names(model) | names
        for report in sorted(path.parent.glob("*.htm*")):
            if targets.kind_of(report) != "report":
                continue
            renamed = page_data.renamed(report.read_bytes(), model, names)
            if renamed is not None:
                files[report] = _report(renamed)
    outputs.write(files)
    return list(files)


def _report(content: bytes) -> Output:
    return Output("report", lambda file: file.write(content))
