"""The commands and their arguments. The library is imported inside each, to keep `--help` quick."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import topoi
from topoi.cli import terminal

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True, rich_markup_mode=None)

Input = Annotated[str, Argument(metavar="INPUT", help="A CSV or JSON Lines file, or a folder or glob of text files.")]
Text = Annotated[str | None, Option(metavar="COLUMN", help="The column with the text. Default: the obvious one.")]
Id = Annotated[str | None, Option(metavar="COLUMN", help="The column that names the documents. Default: id.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding of the input. Default: detected.")]
Threads = Annotated[int | None, Option(min=1, metavar="N", help="Default: every core. The result is the same.")]
Folder = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"topoi {topoi.__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Learn what documents are about."""


@app.command()
def fit(
    source: Input,
    n_topics: Annotated[
        int | None,
        Option("-k", "--topics", min=1, metavar="N", help="The number of topics. Default: by the amount of text."),
    ] = None,
    model: Annotated[str, Option(metavar="NAME", help="The kind of model.")] = "lda",
    text: Text = None,
    id: Id = None,
    encoding: Encoding = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")] = 0,
    max_iter: Annotated[int | None, Option(min=1, metavar="N", help="The most passes over the corpus.")] = None,
    threads: Threads = None,
    out: Folder = Path("topoi-out"),
) -> None:
    """Find topics, and write the model and its tables."""
    from topoi.cli import commands, outputs

    unfitted = commands.make_model(model, n_topics=n_topics, random_state=seed, max_iter=max_iter, n_jobs=threads)
    outputs.check_targets([out / name for name in outputs.FIT_FILES], [Path(source)])
    with terminal.progress_bar("Reading and cleaning"):
        corpus = topoi.Corpus.read(source, text, id, encoding=encoding)
    commands.fit(unfitted, corpus, out)


@app.command()
def apply(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model.topoi file.")],
    source: Input,
    text: Text = None,
    id: Id = None,
    encoding: Encoding = None,
    threads: Threads = None,
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Default: standard output.")] = None,
) -> None:
    """Give new documents their shares of a saved model's topics."""
    from topoi.cli import commands, outputs
    from topoi.corpus.reading import read_documents

    outputs.check_targets([out] if out else [], [model, Path(source)])
    fitted = topoi.load(model).set_params(n_jobs=threads)
    commands.apply(fitted, read_documents(source, text, id, encoding), out)


@app.command()
def demo(out: Folder = Path("topoi-demo")) -> None:
    """Find the topics in the documentation of SciPy and scikit-learn."""
    from topoi.cli import commands, outputs

    outputs.check_targets([out / name for name in outputs.FIT_FILES], [])
    with terminal.progress_bar("Reading the docstrings of SciPy and scikit-learn"):
        corpus = topoi.demo_corpus()
    commands.fit(topoi.LDA(12), corpus, out)


def main() -> None:
    # Ending by an exception removes temporary files; the default action would leave them.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with terminal.showing_messages():
            app(prog_name="topoi")
    except topoi.TopoiError as error:
        terminal.say(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        terminal.say("Error: out of memory. Use fewer topics or less text.")
        sys.exit(1)
