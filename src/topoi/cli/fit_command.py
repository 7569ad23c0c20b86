"""The commands that make a model."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import topoi
from topoi.cli import terminal
from topoi.cli.options import Cleaning, Count, Input, NoExcerpts, Reading, Scheduler, Target, Threads, read_pairs
from topoi.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

    from topoi.corpus.corpus import Corpus
    from topoi.models.base import TopicModel
    from topoi.text.recipe import Recipe

TEXTBOOK = {"init": "random", "background": False}


def fit(
    input: Input,
    /,
    *,
    n_topics: Annotated[str | None, Parameter(name=["-k", "--topics"], metavar="N|auto")] = None,
    model: str | None = None,
    textbook: bool = False,
    prior_weight: float | None = None,
    consensus: bool = False,
    seed_words: Path | None = None,
    labels: Annotated[str | None, Parameter(metavar="COLUMN")] = None,
    embeddings: Annotated[
        list[str] | None, Parameter(consume_multiple=(0, 1), json_list=False, metavar="[NAME]")
    ] = None,
    prevalence: Annotated[str | None, Parameter(metavar="FORMULA")] = None,
    content: Annotated[str | None, Parameter(metavar="COLUMN")] = None,
    time: Annotated[str | None, Parameter(metavar="COLUMN")] = None,
    periods: Count = None,
    earlier: Annotated[Path | None, Parameter(name="--from", metavar="MODEL")] = None,
    new_topics: int | None = None,
    seed: int = 0,
    max_iter: Count = None,
    threads: Threads = None,
    out: Target = Path("topoi-out"),
    workbook: bool = False,
    no_excerpts: NoExcerpts = False,
    on_disk: bool = False,
    restart: bool = False,
    scheduler: Scheduler = None,
    reading: Reading = Reading(),
    cleaning: Cleaning = Cleaning(),
) -> None:
    """Find topics, and write the model, its tables and a report.

    Args:
        n_topics: The number of topics. By default, or with auto, as many as the corpus supports.
        model: lda, unless other options call for stm or dynamic. Or lda-variational, lda-online, ctm, plsa, nmf, lsa,
            mixture, mixture-em, smoothed or unigram.
        textbook: Start from random topics, with no background and one prior for all documents.
        prior_weight: The pseudo-counts of each document's own prior, usually 5. With 0 it is the textbook's.
        consensus: Build the model from the topics that many runs agree on.
        seed_words: A codebook, with lines such as: Refunds: refund*, money back
        labels: A column in which some documents are coded. Each label is a topic, and the others get coded.
        embeddings: Also use what the texts mean. The encoder is downloaded once; a name or folder gives another.
        prevalence: A formula for what makes topics common, such as "~ party + s(year)".
        content: A column of groups that word each topic in their own way.
        time: A column of years or dates, along which topics' words drift.
        periods: With --time, the number of periods.
        earlier: A model to go on from. Its topics keep their numbers and names.
        new_topics: With --from, how many topics to add. By default, one for each new subject.
        workbook: Also write the documents and the summary as documents.xlsx.
        seed: The same seed gives the same result.
        max_iter: The most passes over the corpus.
        out: The folder for the results.
        on_disk: Keep the corpus on the disk, in the folder for the results. Large input is kept there anyway.
        restart: Start again, though an earlier run left a checkpoint.
    """
    from topoi import checks
    from topoi.cli import common, output_folder
    from topoi.core.inputs import with_codes_missing, without_words
    from topoi.messages import some
    from topoi.models.registry import make_model
    from topoi.refitting import repeat_fit
    from topoi.results import locking, model_backup, overwrite_rules
    from topoi.text.vocabulary.lookup import with_stop_words

    if n_topics not in (None, "auto") and not (str(n_topics).isdecimal() and int(str(n_topics)) > 0):
        raise InputError(f"-k must be auto or a whole number, 1 or more; got {n_topics!r}.")
    seeds = read_pairs(seed_words, ":", "space: orbit, nasa, launch")
    unfitted = make_model(
        model or ("stm" if prevalence or content else "dynamic" if time else "lda"),
        n_topics=None if n_topics in (None, "auto") else int(str(n_topics)),
        seed_words={name: _words(words) for name, words in seeds.items()} if seed_words else None,
        labels=labels,
        prior_weight=prior_weight,
        embeddings=None if embeddings is None else next(iter(embeddings), True),
        prevalence=prevalence,
        content=content,
        time=time,
        n_periods=periods,
        random_state=seed,
        max_iter=max_iter,
        n_jobs=threads,
    )
    if textbook:
        unfitted.set_params(**{name: value for name, value in TEXTBOOK.items() if name in unfitted.get_params()})
    afresh = [n_topics, model, textbook, consensus, seed_words, labels, embeddings is not None, seed, max_iter]
    afresh += [prior_weight is not None, prevalence, content, time, periods]
    checks.require(
        not (earlier and any(afresh)), "--from keeps the model's own settings. Leave out those for a new one."
    )
    checks.require(earlier or new_topics is None, "--new-topics is for a fit --from a model. Give one, or use -k.")
    checks.require(not (workbook and no_excerpts), "A workbook holds the documents. Leave out one of the two options.")
    locking.settle(out)
    overwrite_rules.check_fit(out, [input, seed_words, reading.vocabulary, *cleaning.files])
    source = reading.source(input, seed_words, *cleaning.files)
    recipe = cleaning.recipe()
    checkpoint = output_folder.checkpoint_in(out)
    if no_excerpts:
        overwrite_rules.require_no_text(out)
        output_folder.require_store_outside(out, source)

    def read(recipe: "Recipe", before: "TopicModel | None", dropped: list[str], client: "Client | None") -> "Corpus":
        own = source if before is None else source.like(before.fit_.reading)
        if not (own.is_store or own.is_counted):
            recipe = cleaning.on_top_of(before.recipe_) if before and before.recipe_ else recipe
            recipe = with_stop_words(recipe, dropped)
        may_cut = cleaning.passages is None and before is None
        store, workers = (out / overwrite_rules.STORE, client) if on_disk or common.is_large(own) else (None, None)
        if dropped:
            terminal.say(f"Leaving out the words that you dropped: {some(dropped, 20)}.")
        return without_words(common.read(own, recipe, store, threads, workers, may_cut=may_cut), dropped)

    def work(client: "Client | None") -> None:
        """The store's files are let go of on return, so that Windows can remove them."""
        path = out / overwrite_rules.MODEL
        before = None if earlier is None else topoi.load(earlier).set_params(n_jobs=threads)
        is_continued = earlier is not None and path.exists() and path.samefile(earlier.expanduser())
        replaced = None if is_continued else model_backup.model_with_work(path)
        dropped = [word for own in (before, replaced) if own for word in own.fit_.dropped_forms]
        if replaced and replaced.recipe_ and cleaning.stop_words is None:
            dropped += [word for word in replaced.recipe_.stop_words if word not in recipe.keep_words]
        corpus = read(recipe, before, list(dict.fromkeys(dropped)), client)
        if replaced:
            corpus = with_codes_missing(corpus, replaced.fit_.reading)
        is_repeated = replaced and not before and repeat_fit.can_repeat(replaced, unfitted, corpus)
        if replaced and is_repeated and n_topics is None:
            unfitted.set_params(n_topics=replaced.n_topics_)
        if replaced and is_repeated and not consensus:
            fitted = common.repeat(replaced, unfitted, corpus, checkpoint, client)
        else:
            if replaced:
                model_backup.announce(replaced, path)
            if before is None:
                fitted = common.fit(unfitted, corpus, consensus, checkpoint, client)
            else:
                fitted = common.refit(before, corpus, new_topics, client)
            fitted = model_backup.with_work_of(replaced, fitted, path)
        common.finish(fitted, corpus, out, not no_excerpts, workbook)
        if fitted.is_resumable and not (before or consensus):  # Or it is that of another fit.
            checkpoint.unlink(missing_ok=True)

    tidying = output_folder.leaving_no_store(out) if no_excerpts else nullcontext()
    with output_folder.claim(out), locking.changing(out), tidying, output_folder.connection(scheduler) as client:
        if restart:
            checkpoint.unlink(missing_ok=True)
        work(client)


def demo(*, out: Target = Path("topoi-demo")) -> None:
    """Find the topics in the documentation of SciPy and scikit-learn.

    Args:
        out: The folder for the results.
    """
    from topoi.cli import common, output_folder
    from topoi.results import locking, model_backup, overwrite_rules

    overwrite_rules.check_fit(out)
    with terminal.progress_bar("Reading the docstrings of SciPy and scikit-learn"):
        corpus = topoi.demo_corpus()
    with output_folder.claim(out), locking.changing(out):
        path = out / overwrite_rules.MODEL
        model = model_backup.with_work_of(model_backup.model_with_work(path), common.fit(topoi.LDA(), corpus), path)
        common.finish(model, corpus, out, excerpts=True)


def _words(line: str) -> list[str]:
    return [word.strip() for word in line.split("," if "," in line or line.endswith(".") else None) if word.strip()]
