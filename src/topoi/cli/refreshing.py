"""Saving a renamed model over itself, with the results beside it that show its names."""

import json
import re
from functools import partial
from pathlib import Path

from topoi.cli import outputs, targets
from topoi.cli.outputs import Output
from topoi.models import model_file, naming
from topoi.models.base import TopicModel
from topoi.report.charts import label

_DATA = re.compile(rb'<script id="data" type="application/json">([^<]*)</script>')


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
            if targets.kind_of(report) == "report" and (renamed := _renamed_report(report, model, names)):
                files[report] = renamed
    outputs.write(files)
    return list(files)


def _renamed_report(path: Path, model: TopicModel, names: dict[int, str]) -> Output | None:
    """Names are changed in the page's data, since a new report would need the documents. None for another model's."""
    page = path.read_bytes()
    found = _DATA.search(page)
    if found is None:
        return None
    data = json.loads(found[1])
    has_same_words = [topic["top_words"] for topic in data["topics"]] == model.topics()["top_words"].tolist()
    if not (data["model"] == naming.model_id(model) if "model" in data else has_same_words):
        return None
    for topic, name in names.items():
        data["topics"][topic]["name"] = name
        data["charts"]["map"]["data"][0]["hovertext"][topic] = f"{topic} {label(name)}"
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    content = page[: found.start(1)] + encoded.encode(errors="replace") + page[found.end(1) :]
    return Output("report", lambda file: file.write(content))
