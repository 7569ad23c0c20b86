"""The commands that make and use a model."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import topoi
from topoi.cli import terminal
from topoi.cli.options import (
    Cleaning,
    Count,
    CsvFile,
    Input,
    ModelFile,
    NoExcerpts,
    Reading,
    Scheduler,
    Threads,
    as_topic,
    read_names,
    read_pairs,
)
from topoi.errors import InputError


def fit(
    input: Input,
    /,
    *,
    n_topics: Annotated[str | None, Parameter(name=["-k", "--topics"], metavar="N|auto")] = None,
    model: str = "lda",
    consensus: bool = False,
    seed_words: Path | None = None,
    seed: int = 0,
    max_iter: Count = None,
    threads: Threads = None,
    out: Path = Path("topoi-out"),
    no_excerpts: NoExcerpts = False,
    on_disk: bool = False,
    restart: bool = False,
    scheduler: Scheduler = None,
    reading: Reading = Reading(),
    cleaning: Cleaning = Cleaning(),
) -> None:
    """Find topics, and write the model, its tables and a report.

    Args:
        n_topics: The number of topics, or auto to search for it. By default it follows the amount of text.
        model: lda, lda-variational, lda-online, ctm, plsa, nmf, lsa, mixture, mixture-em, smoothed or unigram.
        consensus: Build the model from the topics that many runs agree on.
        seed_words: A file of topics to steer towards, with lines such as: space: orbit, nasa, launch
        seed: The same seed gives the same result.
        max_iter: The most passes over the corpus.
        out: The folder for the results.
        on_disk: Keep the corpus on the disk, in the folder for the results. Large input is kept there anyway.
        restart: Start again, though an earlier run left a checkpoint.
    """
    from topoi.cli import outputs, steps, workspace
    from topoi.models.catalogue import make_model

    if n_topics not in (None, "auto") and not (str(n_topics).isdecimal() and int(str(n_topics)) > 0):
        raise InputError(f"-k must be auto or a whole number, 1 or more; got {n_topics!r}.")
    seeds = read_pairs(seed_words, ":", "space: orbit, nasa, launch")
    unfitted = make_model(
        model,
        n_topics=None if n_topics in (None, "auto") else int(str(n_topics)),
        seed_words={name: _words(words) for name, words in seeds.items()} if seed_words else None,
        random_state=seed,
        max_iter=max_iter,
        n_jobs=threads,
    )
    outputs.check_targets([out / name for name in outputs.FIT_FILES], [Path(input)])
    source, recipe, checkpoint = reading.source(input), cleaning.recipe(), out / workspace.CHECKPOINT
    with workspace.claim(out), workspace.connection(scheduler) as client:
        if restart:
            checkpoint.unlink(missing_ok=True)
        storing = {"store": out / workspace.STORE, "n_jobs": threads, "client": client}
        corpus = steps.read(source, recipe, **storing if on_disk or steps.is_large(source) else {})
        fitted = steps.fit(unfitted, corpus, n_topics == "auto", consensus, checkpoint, client)
        steps.finish(fitted, corpus, out, not no_excerpts)
        if fitted is unfitted and fitted.is_resumable:  # Otherwise it is that of another fit.
            checkpoint.unlink(missing_ok=True)


def apply(
    model: ModelFile,
    input: Input,
    /,
    *,
    out: CsvFile = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
    reading: Reading = Reading(),
) -> None:
    """Give new documents their shares of a saved model's topics, as CSV."""
    from topoi.cli import outputs, steps, workspace

    outputs.check_targets([out] if out else [], [model, Path(input)])
    with workspace.connection(scheduler) as client:
        steps.apply(topoi.load(model).set_params(n_jobs=threads), reading.source(input), out, client)


def report(
    model: ModelFile,
    input: Input,
    /,
    *,
    out: Path = Path("report.html"),
    no_excerpts: NoExcerpts = False,
    reading: Reading = Reading(),
) -> None:
    """Write the report on a saved model and its documents.

    Args:
        out: The file to write.
    """
    from topoi.cli import outputs, steps

    outputs.check_targets([out], [model, Path(input)])
    fitted, corpus = steps.load(model, reading.source(input))
    outputs.make_folder(out.parent)
    topoi.write_report(fitted, corpus, out, excerpts=not no_excerpts)
    terminal.say(f"Wrote {out}")


def edit(
    model: ModelFile, /, *, names: Path | None = None, merge: list[str] | None = None, out: Path | None = None
) -> None:
    """Name or merge the topics of a saved model.

    Args:
        names: The file that the report saves, or one with lines such as: 3 = Space
        merge: Topics to make one, as in 3,7. Repeat it for more groups. Topics are then renumbered by size.
        out: The model file to write. Naming alone changes MODEL itself by default.
    """
    if not (names or merge) or (merge and not out):
        raise InputError("Give --names, or --merge with --out. Merging renumbers topics, so it writes a new model.")
    edited = topoi.name_topics(topoi.load(model), {as_topic(topic): name for topic, name in read_names(names).items()})
    if merge:
        edited = topoi.merge_topics(edited, [list(map(as_topic, group.split(","))) for group in merge])
    edited.save(out or model)
    terminal.print_topics(edited.topics())
    terminal.say(f"Wrote {out or model}")


def demo(*, out: Path = Path("topoi-demo")) -> None:
    """Find the topics in the documentation of SciPy and scikit-learn.

    Args:
        out: The folder for the results.
    """
    from topoi.cli import outputs, steps, workspace

    outputs.check_targets([out / name for name in outputs.FIT_FILES], [])
    with terminal.progress_bar("Reading the docstrings of SciPy and scikit-learn"):
        corpus = topoi.demo_corpus()
    with workspace.claim(out):
        steps.finish(steps.fit(topoi.LDA(12), corpus), corpus, out, excerpts=True)


def _words(line: str) -> list[str]:
    return [word.strip() for word in line.split("," if "," in line else None) if word.strip()]
