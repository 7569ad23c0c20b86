"""A pretrained network at work: a text is cut into passages, whose vectors are averaged."""

import json
import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from topoi import checks
from topoi.embeddings.bert import Bert
from topoi.embeddings.files import CONFIG, MODULES, POOLING, SENTENCES, TOKENIZER
from topoi.engine.executors import Threads
from topoi.errors import InputError, TopoiError

PASSAGE_TOKENS = 126  # With the marks at either end, 128.
MOST_PASSAGES = 4
PASSAGE_CHARACTERS = 1024  # Nearly always enough to fill a passage.
METHOD = 1  # Part of the cache's key. Raise it with any change that gives a text another vector.
TEXT_WORK = 5_000_000  # A short text, in the units of `Threads`.

POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}


class Network:
    """Each passage is run alone and on one thread, so that a text's vector depends on nothing but the text."""

    def __init__(self, folder: Path, files: Sequence[str]) -> None:
        def settings(file: str) -> Any:
            return json.loads((folder / file).read_text("utf-8")) if file in files else {}

        steps = {module["type"].rpartition(".")[2] for module in settings(MODULES)}
        if unknown := steps - {"Transformer", "Pooling", "Normalize"}:
            raise ValueError(f"it has a {min(unknown)} layer")
        self._pool = _pooling(settings(POOLING))
        self._lowers = settings(SENTENCES).get("do_lower_case", False)

        description = settings(TOKENIZER) | {"truncation": None, "padding": None}
        tokenizers = checks.extra("tokenizers", "embeddings")
        self._tokenizer = tokenizers.Tokenizer.from_str(json.dumps(description)).compile()
        word = self._tokens("a")
        marked = list(self._tokenizer.encode("a").ids)
        start = marked.index(word[0])
        self._opening, self._closing = marked[:start], marked[start + len(word) :]

        weights = folder / files[-1]
        self._states = _Onnx(weights) if weights.suffix == ".onnx" else Bert(weights, settings(CONFIG))
        self.width = len(self._passage_vector(word))

    def encode(self, texts: Sequence[str], threads: Threads) -> np.ndarray:
        vectors = np.zeros((len(texts), self.width), np.float32)

        def fill(start: int, stop: int) -> None:
            for row in range(start, stop):
                if passages := self.passages(texts[row]):
                    found = unit_rows(np.array([self._passage_vector(passage) for passage in passages]))
                    vectors[row] = found.sum(axis=0)

        threads.map(fill, len(texts), TEXT_WORK * len(texts), slices_per_thread=32)
        return unit_rows(vectors)

    def passages(self, text: str) -> list[list[int]]:
        """The tokens of the whole text in even parts or, if it is too long, of passages from its start to its end."""
        text = " ".join(text.split())
        if len(text) > MOST_PASSAGES * PASSAGE_CHARACTERS:  # Most of it will not be read, so is not tokenised.
            *others, last = (self._tokens(text[part]) for part in _spread(len(text), PASSAGE_CHARACTERS))
            passages = [tokens[:PASSAGE_TOKENS] for tokens in others] + [last[-PASSAGE_TOKENS:]]
            return [passage for passage in passages if passage]
        tokens = self._tokens(text)
        return [tokens[part] for part in _spread(len(tokens), PASSAGE_TOKENS)]

    def _tokens(self, text: str) -> list[int]:
        text = text.encode("utf-8", "replace").decode()  # The tokenizer refuses half of a surrogate pair.
        return list(self._tokenizer.encode(text.lower() if self._lowers else text, add_special_tokens=False).ids)

    def _passage_vector(self, tokens: list[int]) -> np.ndarray:
        states = self._states(np.array(self._opening + tokens + self._closing, np.int64))
        return self._pool(states) if states.ndim == 2 else states  # Some graphs do their own pooling.


class _Onnx:
    def __init__(self, path: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Importing the runtime would already queue an event.
        runtime = checks.extra("onnxruntime", "embeddings")
        runtime.disable_telemetry_events()  # For Windows' own tracing, which ignores the variable.
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # Failures are raised, and need not be printed too.
        self._session = runtime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        if self._output == "logits":
            raise ValueError("it gives scores, not vectors")

    def __call__(self, tokens: np.ndarray) -> np.ndarray:
        ids = tokens[None]
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run([self._output], {name: known[name] for name in self._inputs})[0][0]


@lru_cache(maxsize=2)
def load_network(folder: Path, files: tuple[str, ...], digest: str) -> Network:
    """The digest tells apart what one folder has held at different times."""
    try:
        return Network(folder, files)
    except TopoiError:
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise nothing narrower.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot run the encoder in {folder} ({cause}). Choose another, or load it yourself and pass the object."
        ) from error


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length one, as float32. A row of zeros stays so."""
    vectors = np.ascontiguousarray(vectors, np.float64)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def _pooling(settings: dict[str, object]) -> Callable[[np.ndarray], np.ndarray]:
    """sentence-transformers names the mode, or in older files sets a flag such as pooling_mode_cls_token."""
    flags = [key.split("_")[2] for key, is_on in settings.items() if key.startswith("pooling_mode_") and is_on]
    mode = str(settings.get("pooling_mode") or " and ".join(flags) or "mean")
    if mode not in POOLINGS:
        raise ValueError(f"it pools by {mode}")
    return POOLINGS[mode]


def _spread(length: int, size: int) -> list[slice]:
    """At most MOST_PASSAGES slices of at most `size` items, which cover `length` items if they can."""
    n_parts = -(-length // size)
    if n_parts <= MOST_PASSAGES:
        cuts = [length * part // max(n_parts, 1) for part in range(n_parts + 1)]
        return [slice(start, stop) for start, stop in pairwise(cuts)]
    starts = ((length - size) * part // (MOST_PASSAGES - 1) for part in range(MOST_PASSAGES))
    return [slice(start, start + size) for start in starts]
