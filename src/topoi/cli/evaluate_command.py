"""The commands that score models."""

from typing import Annotated

from cyclopts import Parameter

import topoi
from topoi.cli import terminal
from topoi.cli.options import Cleaning, Count, Input, ModelFile, Reading, Scheduler, TableFile, Threads
from topoi.errors import InputError


def evaluate(
    model: ModelFile,
    input: Input,
    /,
    *,
    runs: Count = None,
    window: Count = None,
    out: TableFile = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
    reading: Reading = Reading(),
) -> None:
    """Score a model's topics on its own documents, or its held-out fit on others.

    Args:
        runs: Refit so many times under other seeds, for stability and a verdict on convergence.
        window: Count coherence within so many words; by default within documents.
    """
    from topoi.cli import common, output_folder
    from topoi.messages import counted
    from topoi.results import overwrite_rules

    if scheduler and not runs:
        raise InputError("--scheduler is for --runs. Give both or neither.")
    overwrite_rules.check(out, "table", [model, input, reading.vocabulary])
    fitted, corpus = common.load(model, reading.source(input))
    seen = fitted.set_params(n_jobs=threads).fit_.has_seen(corpus) & (corpus.lengths > 0)
    is_all_seen = bool(seen.any() and seen[corpus.lengths > 0].all())
    notes = []
    if runs and not (is_all_seen and corpus.lengths.sum() == fitted.n_words_.sum()):
        raise InputError("--runs refits the model, so it needs the training documents. Give those.")
    table = topoi.quality(fitted, corpus, window=window).drop(columns="top_words")
    if runs:
        with terminal.progress_bar("Refitting") as progress, output_folder.connection(scheduler) as client:
            stability = topoi.stability(fitted, corpus, runs, progress=progress, client=client)
        table["stability"] = stability.topics["stability"]
        notes.append(stability.verdict)
    if is_all_seen:
        notes.append("These are the training documents. For held-out fit, give others, or use topoi compare.")
    elif fitted.is_probabilistic:
        if seen.any():
            notes.append(f"Not held out: {counted(seen.sum(), 'document')} that the model was fitted on.")
        score = topoi.held_out(fitted, corpus.select(~seen))
        notes.append(f"Held-out perplexity: {score.perplexity:,.1f}. Unknown words, left out: {score.n_unknown:,.0f}.")
    means = table.drop(columns=["topic", "share"]).mean(numeric_only=True)
    common.show(table, out)
    terminal.print_text(
        "\n".join(["Means: " + ", ".join(f"{name} {mean:.3f}" for name, mean in means.items()), *notes])
    )


def compare(
    input: Input,
    /,
    *,
    n_topics: Annotated[Count, Parameter(name=["-k", "--topics"])] = None,
    models: str = "unigram,mixture,lsa,nmf,plsa,lda,ctm",
    seed: int = 0,
    out: TableFile = None,
    threads: Threads = None,
    reading: Reading = Reading(),
    cleaning: Cleaning = Cleaning(),
) -> None:
    """Fit several kinds of model on one split, and score them on the rest.

    Args:
        n_topics: The number of topics; by default, as many as the corpus supports.
        models: Names as for fit --model, parted by commas.
        seed: The same seed gives the same split and fits.
    """
    from topoi.cli import common
    from topoi.core.training import choice_for
    from topoi.engine.job import silent
    from topoi.models.registry import make_model
    from topoi.results import overwrite_rules

    overwrite_rules.check(out, "table", [input, reading.vocabulary, *cleaning.files])
    named = {name: make_model(name, random_state=seed, n_jobs=threads) for name in map(str.strip, models.split(","))}
    corpus = common.read(reading.source(input, *cleaning.files), cleaning.recipe(), may_cut=cleaning.passages is None)
    n_topics = n_topics or choice_for(topoi.PLSA(n_jobs=threads), corpus, silent)["n_topics"]
    for model in named.values():
        if model.has_n_topics:
            model.set_params(n_topics=n_topics)
    with terminal.progress_bar("Comparing") as progress:
        table = topoi.compare(corpus, named, random_state=seed, progress=progress)
    common.show(table, out)
