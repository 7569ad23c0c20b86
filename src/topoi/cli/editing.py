"""The command that changes a saved model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import topoi
from topoi.cli import terminal
from topoi.cli.options import AT_HOME, ModelFile, Reading, as_topic
from topoi.errors import InputError

if TYPE_CHECKING:
    from topoi.corpus.corpus import Corpus
    from topoi.models.base import TopicModel

Repeated = Annotated[list[str] | None, Parameter(json_list=False)]


def edit(
    model: ModelFile,
    input: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    names: Path | None = None,
    set_aside: Repeated = None,
    split: Repeated = None,
    parts: int = 2,
    drop_word: Repeated = None,
    merge: Repeated = None,
    out: Annotated[Path | None, AT_HOME] = None,
    reading: Reading = Reading(),
) -> None:
    """Name, set aside, split or merge the topics of a saved model, or drop a word. They are done in that order.

    Args:
        input: The documents that it was fitted on. With them, all the results beside the model are written again.
        names: The file that the report saves, a topics.csv with names typed in, or a file with lines such as: 3 = Space
        set_aside: A topic that is junk, by its number or name.
        split: A topic to split. This needs INPUT.
        parts: The number of parts to split into.
        drop_word: A word to refit without. This needs INPUT.
        merge: Topics to make one, as in 3,7. Repeat it for more groups. Topics are then renumbered by size.
        out: The model file to write. By default, and but for a merge, MODEL itself and the results beside it change.
    """
    from topoi.cli import outputs, refreshing, steps, targets
    from topoi.cli.names import read_names
    from topoi.models.naming import given_names

    if not (names or set_aside or split or drop_word or merge) or (merge and not out):
        raise InputError(
            "Give --names, --set-aside, --split, --drop-word, or --merge with --out. "
            "Merging renumbers topics, so it writes a new model."
        )
    model = model.expanduser()
    in_place = not merge and (out is None or (out.exists() and out.samefile(model)))
    if input is None and (split or drop_word or (set_aside and in_place and targets.is_of_fit(model))):
        raise InputError("That needs the model's documents. Give them after the model: topoi edit MODEL INPUT.")
    original, corpus = (topoi.load(model), None) if input is None else steps.load(model, reading.source(input))
    new_names = read_names(names, original) if names else {}
    edited = topoi.set_aside(topoi.name_topics(original, new_names), list(map(as_topic, set_aside or [])))
    if corpus is not None:
        edited, corpus = _reshaped(edited, corpus, split or [], parts, drop_word or [])
    if merge:
        edited = topoi.merge_topics(edited, [list(map(as_topic, group.split(","))) for group in merge])

    if not in_place:
        assert out is not None
        targets.check(out, "model", [model, names, input])
        edited = outputs.write_model(edited, out)
        files = [out]
    elif corpus is not None and targets.is_of_fit(model):
        files = refreshing.save_with_results(edited, corpus, model.parent, input)
    else:
        files = refreshing.save_renamed(edited, new_names, model, names)
    for topic, name in given_names(original).items():
        if in_place and name != edited.topic_names_[topic]:
            terminal.say(f"Topic {topic} was called {name!r}.")
    terminal.print_topics(edited.topics())
    terminal.say(f"Wrote {', '.join(map(str, files))}")


def _reshaped(
    model: "TopicModel", corpus: "Corpus", split: list[str], n_parts: int, words: list[str]
) -> tuple["TopicModel", "Corpus"]:
    if not model.fit_.is_of(corpus):
        raise InputError("These are not the documents that the model was fitted on. For others, use topoi fit --from.")
    for topic in split:
        model = topoi.split_topic(model, corpus, as_topic(topic), n_parts)
    if words:
        model = topoi.drop_words(model, corpus, words)
    return model, model.corpus_of(corpus)
