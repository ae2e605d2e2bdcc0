"""Texts to unit vectors, through ONNX Runtime."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .finding import Files

_MOST_TOKENS = 256
"""The rest of a text is not read. Sentence encoders are trained on no more."""
_MOST_CHARACTERS = 20 * _MOST_TOKENS
"""Enough for those tokens, so that a long text is not tokenised in vain."""
_TOKENS_AT_ONCE = 1024
"""Larger batches leave the processor's cache."""
_TEXTS_AT_ONCE = 2048


class SentenceEncoder:
    def __init__(self, files: Files) -> None:
        self.identity, self._files = files.identity, files

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(self._files.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        return tokenizer.compile()

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # From bytes, a network cannot bring in further files that its digest does not cover.
        return onnxruntime.InferenceSession(self._files.network.read_bytes(), options, ["CPUExecutionProvider"])

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[Array, Array]]:
        """The places of some texts, and their vectors. Texts of one length go together, so none is padded."""
        try:
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                some = [
                    text[:_MOST_CHARACTERS].encode(errors="backslashreplace").decode()
                    for text in texts[start : start + _TEXTS_AT_ONCE]
                ]
                ids = [encoding.ids or [0] for encoding in self._tokenizer.encode_batch(some)]
                lengths = np.array(list(map(len, ids)))
                for length in np.unique(lengths).tolist():
                    alike = np.flatnonzero(lengths == length)
                    for places in np.array_split(alike, -(-len(alike) * length // _TOKENS_AT_ONCE)):
                        yield start + places, self._vectors(np.array([ids[k] for k in places], np.int64))
        # Neither library has a narrower class for its errors.
        except Exception as error:
            raise InputError(f"{self.identity.name}: does not work as a sentence encoder ({error})") from None

    def _vectors(self, ids: Array) -> Array:
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {own.name: offered[own.name] for own in self._session.get_inputs()})
        pooled = [output for output in outputs if output.ndim == 2]
        if pooled:
            vectors = pooled[0]
        else:
            vectors = outputs[0][:, 0] if self.identity.pooling == "first" else outputs[0].mean(axis=1)
        return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12), np.float32)
