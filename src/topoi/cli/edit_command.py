"""The command that changes a saved model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import topoi
from topoi.cli import terminal
from topoi.cli.options import AT_HOME, Count, ModelFile, Reading, as_topic
from topoi.errors import InputError

if TYPE_CHECKING:
    from topoi.corpus.corpus import Corpus
    from topoi.models.base import TopicModel
    from topoi.naming.language_model import LanguageModelClient

Repeated = Annotated[list[str] | None, Parameter(json_list=False)]


def edit(
    model: ModelFile,
    input: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    names: Annotated[list[Path] | None, Parameter(json_list=False)] = None,
    name_theme: Annotated[Repeated, Parameter(metavar="THEME=NAME")] = None,
    themes: Count = None,
    move: Annotated[Repeated, Parameter(metavar="TOPICS=THEME")] = None,
    set_aside: Repeated = None,
    bring_back: Repeated = None,
    split: Repeated = None,
    parts: int = 2,
    drop_word: Repeated = None,
    merge: Repeated = None,
    namer: str | None = None,
    namer_model: str | None = None,
    out: Annotated[Path | None, AT_HOME] = None,
    reading: Reading = Reading(),
) -> None:
    """Name, group, set aside, split or merge the topics of a saved model, or drop a word. They are done in that order.

    Args:
        input: The documents that it was fitted on. With them, all the results beside the model are written again.
        names: The report's file, a topics.csv or themes.csv with names typed in, or lines such as: 3 = Space
        name_theme: A theme's new name, as in 2=Staff. Repeat it for more.
        themes: A number of themes to group the topics into.
        move: Topics to move into a theme, as in 3,7=Staff. A name that no theme has makes a new one.
        set_aside: A topic that is junk, by its number or name.
        bring_back: A topic that was set aside, to use again.
        split: A topic to split. This needs INPUT.
        parts: The number of parts to split into.
        drop_word: A word to refit without. This needs INPUT.
        merge: Topics to make one, as in 3,7. Repeat it for more groups. Topics are then renumbered by size.
        namer: The address of an OpenAI-compatible server, which is sent words and passages and names the topics that
            you have not. It comes last, and needs INPUT. Any key is read from TOPOI_NAMER_KEY.
        namer_model: The language model that the server is to use.
        out: The model file to write. By default, and but for a merge, MODEL itself and the results beside it change.
    """
    from topoi.cli import common, topic_overview
    from topoi.core.estimator import with_fit
    from topoi.core.topic_names import given_names
    from topoi.naming.language_model import LanguageModelClient
    from topoi.results import locking, model_backup, name_tables, outputs, overwrite_rules, refreshing

    if namer_model and not namer:
        raise InputError("--namer-model needs the address of its server. Give that with --namer.")
    has_own_edits = bool(
        names or name_theme or themes or move or set_aside or bring_back or split or drop_word or merge
    )
    if not (has_own_edits or namer):
        raise InputError(
            "Give --names, --name-theme, --namer, --themes, --move, --set-aside, --bring-back, --split, --drop-word "
            "or --merge."
        )
    if merge and not out:
        raise InputError("Merging renumbers topics, so it writes a new model. Name its file with --out.")
    model = model.expanduser()
    names = names or []
    in_place = not merge and (out is None or (out.exists() and out.samefile(model)))
    changes_results = (themes or move or set_aside or bring_back) and in_place and overwrite_rules.is_of_fit(model)
    if input is None and (split or drop_word or namer or changes_results):
        raise InputError("That needs the model's documents. Give them after the model: topoi edit MODEL INPUT.")
    client = LanguageModelClient(namer, namer_model) if namer else None
    if out is not None and not in_place:  # Before any text is sent.
        overwrite_rules.check(out, "model", [model, *names, input])
    folder = model.resolve().parent if in_place or out is None else out.resolve().parent
    asked_of = common.load_model(model)
    outputs.make_folder(folder)
    with locking.changing(folder):
        original = _as_it_is_now(model, asked_of, has_theme_numbers=bool(name_theme or move))
        has_results = in_place and input is not None and overwrite_rules.is_of_fit(model)
        has_typed_tables = has_results and _has_any(names, overwrite_rules.typed_in(model.parent))
        if has_results and not has_typed_tables:
            overwrite_rules.check_fit(model.parent, [input])
        corpus = None if input is None else common.documents_of(original, reading.source(input))
        if corpus is not None and original.fit_.is_of(corpus):
            original = with_fit(original, original.fit_.knowing(corpus))
        named = _named(original, names, name_theme or [])
        grouped = _grouped(named, themes, move or [])
        edited = topoi.set_aside(grouped, list(map(as_topic, set_aside or [])))
        edited = topoi.bring_back(edited, list(map(as_topic, bring_back or [])))
        if corpus is not None:
            edited, corpus = _reshaped(edited, corpus, split or [], parts, drop_word or [])
        if merge:
            edited = topoi.merge_topics(edited, [_topics_in(group, edited) for group in merge])
        if client and corpus is not None:
            edited = _named_by(client, edited, corpus, must_succeed=not has_own_edits)

        if out is not None and not in_place:
            edited = model_backup.with_work_of(model_backup.model_with_work(out), edited, out)
            outputs.write_model(edited, out)
            files = [out]
        elif has_results and corpus is not None:
            if has_typed_tables:  # They may be replaced only once the model has their names.
                has_moves = name_tables.has_only_topics_of(model.with_name(overwrite_rules.TOPICS), grouped)
                refreshing.save_renamed(grouped if has_moves else named, original, model, names)
            files = refreshing.save_with_results(edited, corpus, model.parent, input)
        else:
            files = refreshing.save_renamed(edited, original, model, names)
    for topic, name in given_names(original).items():
        if in_place and name != edited.topic_names_[topic]:
            terminal.say(f"Topic {topic} was called {name!r}.")
    for name in original.fit_.grouping.names:
        if in_place and name and not any(name in own for own in edited.fit_.grouping.names):
            terminal.say(f"No theme is called {name!r} any more.")
    topic_overview.print_model(edited)
    terminal.say(f"Wrote {', '.join(map(str, files))}")


def _named(model: "TopicModel", files: list[Path], theme_pairs: list[str]) -> "TopicModel":
    """Themes come first, since their suggested names follow those of their topics."""
    from topoi.cli.names_file import read_names
    from topoi.core.theme_level import theme_number

    of_topics, of_themes = read_names(files, model)
    for theme, name in _pairs(theme_pairs, "--name-theme 2=Staff"):
        of_themes[theme_number(model.fit_, as_topic(theme))] = name
    return topoi.name_topics(topoi.name_themes(model, of_themes), of_topics)


def _grouped(model: "TopicModel", n_themes: int | None, moves: list[str]) -> "TopicModel":
    if n_themes:
        model = topoi.group_topics(model, n_themes)
    moved: dict[int | str, list[int | str]] = {}
    for topics, theme in _pairs(moves, "--move 3,7=Staff"):
        moved.setdefault(as_topic(theme), []).extend(_topics_in(topics, model))
    return topoi.group_topics(model, moved) if moved else model


def _topics_in(listed: str, model: "TopicModel") -> list[int | str]:
    """A name may have commas of its own."""
    if "," in listed and listed in model.topic_names_:
        return [listed]
    return [as_topic(own.strip()) for own in listed.split(",")]


def _pairs(values: list[str], example: str) -> list[tuple[str, str]]:
    pairs = []
    for value in values:
        left, sign, right = value.partition("=")
        if not sign:
            raise InputError(f"{value!r} has no equals sign. Write it as in: {example}")
        pairs.append((left.strip(), right.strip()))
    return pairs


def _has_any(given: list[Path], tables: list[Path]) -> bool:
    return any(path.exists() and path.samefile(table) for path in given for table in tables)


def _as_it_is_now(path: Path, asked_of: "TopicModel", has_theme_numbers: bool) -> "TopicModel":
    """Another run may have changed the file meanwhile. The user's numbers must still mean the same."""
    from topoi.core.decisions.edit_log import FitAfresh, MergeTopics
    from topoi.core.topic_names import model_id

    model = topoi.load(path)
    before, now = asked_of.fit_.record, model.fit_.record
    since = now[len(before) :]
    goes_on = since and now[: len(before)] == before and not any(isinstance(e, MergeTopics | FitAfresh) for e in since)
    if not goes_on and model_id(model) != model_id(asked_of):
        raise InputError(f"Another run has just given {path} other topics, so nothing was changed. Check them first.")
    if has_theme_numbers and not model.themes()["topics"].equals(asked_of.themes()["topics"]):
        raise InputError(f"Another run has just given {path} other themes, so nothing was changed. Check them first.")
    return model


def _named_by(client: "LanguageModelClient", model: "TopicModel", corpus: "Corpus", must_succeed: bool) -> "TopicModel":
    from topoi.core.topic_names import unnamed_topics
    from topoi.editing.renaming import N_PASSAGES, N_WORDS
    from topoi.messages import counted

    n_asked = len(unnamed_topics(model))
    if not n_asked:
        terminal.say("Every topic in use has a name of yours, so nothing was sent.")
        return model
    sent = f"{N_WORDS} words and up to {N_PASSAGES} passages of your documents"
    terminal.say(f"Sending {sent} to {client.origin}, for each of {counted(n_asked, 'topic')}.")
    if client.origin.startswith("http:") and not client.is_local:
        terminal.say("That address is not encrypted, so others on the network can read them and any key.")
    named = topoi.name_topics(model, client, corpus)
    n_named = sum(new != old for new, old in zip(named.fit_.notes, model.fit_.notes, strict=True))
    if must_succeed and not n_named:
        raise InputError("No topic was named, and nothing was changed. The warnings above say why.")
    terminal.say(
        f"A language model named {n_named} of {counted(n_asked, 'topic')}. Check the names before you use them."
    )
    return named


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
