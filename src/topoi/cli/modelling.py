"""The commands that make and use a model."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import topoi
from topoi.cli import terminal
from topoi.cli.options import (
    AT_HOME,
    Cleaning,
    Count,
    Input,
    ModelFile,
    NoExcerpts,
    Reading,
    Scheduler,
    TableFile,
    Target,
    Threads,
    as_topic,
    read_pairs,
)
from topoi.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

TEXTBOOK = {"init": "random", "background": False}


def fit(
    input: Input,
    /,
    *,
    n_topics: Annotated[str | None, Parameter(name=["-k", "--topics"], metavar="N|auto")] = None,
    model: str = "lda",
    textbook: bool = False,
    consensus: bool = False,
    seed_words: Path | None = None,
    seed: int = 0,
    max_iter: Count = None,
    threads: Threads = None,
    out: Target = Path("topoi-out"),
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
        model: Such as lda, lda-variational, lda-online, ctm, plsa, nmf, lsa, mixture, mixture-em, smoothed or unigram.
        textbook: Start from random topics, and have no background.
        consensus: Build the model from the topics that many runs agree on.
        seed_words: A file of topics to steer towards, with lines such as: space: orbit, nasa, launch
        seed: The same seed gives the same result.
        max_iter: The most passes over the corpus.
        out: The folder for the results.
        on_disk: Keep the corpus on the disk, in the folder for the results. Large input is kept there anyway.
        restart: Start again, though an earlier run left a checkpoint.
    """
    from topoi.cli import steps, targets, workspace
    from topoi.models.registry import make_model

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
    if textbook:
        unfitted.set_params(**{name: value for name, value in TEXTBOOK.items() if name in unfitted.get_params()})
    targets.check_fit(out, not no_excerpts, [input, seed_words, reading.vocabulary, *cleaning.files])
    source = reading.source(input, seed_words, *cleaning.files)
    recipe = cleaning.recipe()
    checkpoint = workspace.checkpoint_in(out)
    if no_excerpts:
        workspace.require_store_outside(out, source)

    def work(client: "Client | None") -> None:
        """The store's files are let go of on return, so that Windows can remove them."""
        may_cut = cleaning.passages is None
        if on_disk or steps.is_large(source):
            corpus = steps.read(source, recipe, out / targets.STORE, threads, client, may_cut=may_cut)
        else:
            corpus = steps.read(source, recipe, may_cut=may_cut)
        fitted = steps.fit(unfitted, corpus, n_topics == "auto", consensus, checkpoint, client)
        steps.finish(fitted, corpus, out, not no_excerpts)
        if fitted is unfitted and fitted.is_resumable:  # Otherwise it is that of another fit.
            checkpoint.unlink(missing_ok=True)

    tidying = workspace.leaving_no_store(out) if no_excerpts else nullcontext()
    with workspace.claim(out), tidying, workspace.connection(scheduler) as client:
        if restart:
            checkpoint.unlink(missing_ok=True)
        work(client)


def apply(
    model: ModelFile,
    input: Input,
    /,
    *,
    out: TableFile = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
    reading: Reading = Reading(),
) -> None:
    """Give new documents their shares of a saved model's topics, as a table."""
    from topoi.cli import steps, targets, workspace

    targets.check(out, "table", [model, input, reading.vocabulary])
    with workspace.connection(scheduler) as client:
        steps.apply(topoi.load(model).set_params(n_jobs=threads), reading.source(input), out, client)


def report(
    model: ModelFile,
    input: Input,
    /,
    *,
    out: Target = Path("report.html"),
    no_excerpts: NoExcerpts = False,
    reading: Reading = Reading(),
) -> None:
    """Write the report on a saved model and its documents.

    Args:
        out: The file to write.
    """
    from topoi.cli import outputs, steps, targets

    targets.check(out, "report", [model, input, reading.vocabulary])
    fitted, corpus = steps.load(model, reading.source(input))
    outputs.write_report(fitted, corpus, out, excerpts=not no_excerpts)
    terminal.say(f"Wrote {out}")


def edit(
    model: ModelFile,
    /,
    *,
    names: Path | None = None,
    merge: list[str] | None = None,
    out: Annotated[Path | None, AT_HOME] = None,
) -> None:
    """Name or merge the topics of a saved model.

    Args:
        names: The file that the report saves, a topics.csv with names typed in, or a file with lines such as: 3 = Space
        merge: Topics to make one, as in 3,7. Repeat it for more groups. Topics are then renumbered by size.
        out: The model file to write. Naming alone changes MODEL itself by default, and the results beside it.
    """
    from topoi.cli import outputs, refreshing, targets
    from topoi.cli.names import read_names
    from topoi.models.naming import given_names

    if not (names or merge) or (merge and not out):
        raise InputError("Give --names, or --merge with --out. Merging renumbers topics, so it writes a new model.")
    model = model.expanduser()
    original = topoi.load(model)
    new_names = read_names(names, original) if names else {}
    edited = topoi.name_topics(original, new_names)
    if merge:
        edited = topoi.merge_topics(edited, [list(map(as_topic, group.split(","))) for group in merge])
    target = out or model
    if names and not merge and target.exists() and target.samefile(model):
        files = refreshing.save_renamed(edited, new_names, target, names)
        for topic, name in given_names(original).items():
            if name != edited.topic_names_[topic]:
                terminal.say(f"Topic {topic} was called {name!r}.")
    else:
        targets.check(target, "model", [model, names])
        edited = outputs.write_model(edited, target)
        files = [target]
    terminal.print_topics(edited.topics())
    terminal.say(f"Wrote {', '.join(map(str, files))}")


def demo(*, out: Target = Path("topoi-demo")) -> None:
    """Find the topics in the documentation of SciPy and scikit-learn.

    Args:
        out: The folder for the results.
    """
    from topoi.cli import steps, targets, workspace

    targets.check_fit(out, excerpts=True)
    with terminal.progress_bar("Reading the docstrings of SciPy and scikit-learn"):
        corpus = topoi.demo_corpus()
    with workspace.claim(out):
        steps.finish(steps.fit(topoi.LDA(12), corpus), corpus, out, excerpts=True)


def _words(line: str) -> list[str]:
    return [word.strip() for word in line.split("," if "," in line else None) if word.strip()]
