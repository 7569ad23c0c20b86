"""BERT's forward pass in NumPy, for encoders that are published without an ONNX graph."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

# MPNet is BERT with a bias for the distance between two tokens, and other names for the same tensors.
MPNET_NAMES = {
    "attn.q.": "self.query.",
    "attn.k.": "self.key.",
    "attn.v.": "self.value.",
    "attn.o.": "output.dense.",
    "attention.LayerNorm.": "attention.output.LayerNorm.",
}
# A least-squares fit of erf(x / sqrt 2) as tanh(x p(x^2)). GELU is then within 4e-6, and far quicker than by erf.
ERF_POLYNOMIAL = (1.139500924e-06, -3.092271648e-05, -1.231764834e-04, 3.646617518e-02, 7.978289095e-01)


class Bert:
    def __init__(self, path: Path, config: Mapping[str, Any]) -> None:
        kind = config["model_type"]
        if kind not in ("bert", "mpnet") or config.get("position_embedding_type", "absolute") != "absolute":
            raise ValueError(f"it has no ONNX file, and this kind of {kind} network needs one")
        if config["hidden_act"] != "gelu":
            raise ValueError(f"it has no ONNX file, and a network that uses {config['hidden_act']} needs one")
        self._weights = {_bert_name(name): tensor for name, tensor in _map_tensors(path).items()}
        self._is_mpnet = kind == "mpnet"
        self._n_layers = config["num_hidden_layers"]
        self._n_heads = config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]

    def __call__(self, tokens: np.ndarray) -> np.ndarray:
        """The last layer's state for each token of one passage."""
        states = self._weights["embeddings.word_embeddings.weight"][tokens]
        positions = self._weights["embeddings.position_embeddings.weight"]
        if self._is_mpnet:
            states += positions[2 : 2 + len(tokens)]  # It counts from after the padding token's id.
            bias = self._weights["encoder.relative_attention_bias.weight"].T[:, _distance_buckets(len(tokens))]
        else:
            states += positions[: len(tokens)] + self._weights["embeddings.token_type_embeddings.weight"][0]
            bias = np.zeros(1, np.float32)
        states = self._normalise("embeddings", states)
        for number in range(self._n_layers):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", states, bias)
            attended = self._dense(f"{layer}.attention.output.dense", attended)
            states = self._normalise(f"{layer}.attention.output", states + attended)
            inner = _gelu(self._dense(f"{layer}.intermediate.dense", states))
            states = self._normalise(f"{layer}.output", states + self._dense(f"{layer}.output.dense", inner))
        return states

    def _attend(self, name: str, states: np.ndarray, bias: np.ndarray) -> np.ndarray:
        queries, keys, values = (
            self._dense(f"{name}.{role}", states).reshape(len(states), self._n_heads, -1).swapaxes(0, 1)
            for role in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) / math.sqrt(keys.shape[2]) + bias
        attention = np.exp(scores - scores.max(axis=2, keepdims=True))
        attention /= attention.sum(axis=2, keepdims=True)
        return (attention @ values).swapaxes(0, 1).reshape(states.shape)

    def _dense(self, name: str, states: np.ndarray) -> np.ndarray:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, name: str, states: np.ndarray) -> np.ndarray:
        centred = states - states.mean(axis=1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + self._epsilon)
        return centred * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(values: np.ndarray) -> np.ndarray:
    squares = np.square(values)
    result = np.full_like(values, ERF_POLYNOMIAL[0])
    for coefficient in ERF_POLYNOMIAL[1:]:
        result *= squares
        result += coefficient
    result *= values
    np.tanh(result, out=result)
    result += 1
    result *= values
    result *= 0.5
    return result


def _distance_buckets(n_tokens: int) -> np.ndarray:
    """16 buckets in each direction: one for each distance below 8, and then two for each doubling."""
    offsets = np.arange(n_tokens) - np.arange(n_tokens)[:, None]
    distances = np.abs(offsets)
    far = 8 + (2 * np.log2(np.maximum(distances, 8) / 8)).astype(int)
    return np.where(distances < 8, distances, np.minimum(far, 15)) + 16 * (offsets > 0)


def _bert_name(name: str) -> str:
    for theirs, ours in MPNET_NAMES.items():
        name = name.replace(theirs, ours)
    return name.removeprefix("bert.").removeprefix("mpnet.")


def _map_tensors(path: Path) -> dict[str, np.ndarray]:
    """The tensors of a safetensors file, mapped so that the rows of words that never occur are never read."""
    content = np.asarray(np.memmap(path, np.uint8, "r"))
    header_end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    tensors = {}
    for name, entry in json.loads(content[8:header_end].tobytes()).items():
        if entry.get("dtype") in ("F32", "F16"):
            start, stop = entry["data_offsets"]
            tensor = content[header_end + start : header_end + stop].view("<f4" if entry["dtype"] == "F32" else "<f2")
            tensors[name] = np.require(tensor.reshape(entry["shape"]), np.float32, "A")
    return tensors
