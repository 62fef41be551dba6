"""Turns a text into a vector of length 1, with ONNX Runtime."""

from functools import cached_property, lru_cache

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from gitkb.errors import GitkbError
from gitkb.store.meaning.files import ModelFiles

Vectors = NDArray[np.float32]

MAX_TOKENS = 128
MAX_CHARACTERS = 1000  # More than those tokens cover.

_LAST_LATIN_LETTER = "\u024f"
_MAX_SHARE_OF_OTHER_SCRIPTS = 0.1
# An English vocabulary has a few single letters of other scripts: 6% of MiniLM's pieces are not ASCII.
_MULTILINGUAL_SHARE = 0.25
_ONLY_FATAL_MESSAGES = 4


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        stat = files.network.stat()
        self.version = f"{files.network} {stat.st_size} {stat.st_mtime_ns} {MAX_TOKENS}"
        tokenizer = Tokenizer.from_file(str(files.tokenizer))
        tokenizer.truncation = Truncation(MAX_TOKENS)
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ONLY_FATAL_MESSAGES
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(files.network, options, providers=["CPUExecutionProvider"])

    def encode(self, text: str) -> Vectors:
        """Takes one text at a time: in a quantized model, each text of a batch sways the others' vectors."""
        encoding = self._tokenizer.encode(text.encode(errors="replace").decode())
        ids = np.array([encoding.ids or [0]], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}
        output = self._session.run(None, inputs)[0]
        mean = output.reshape(-1, output.shape[-1]).mean(axis=0)
        vector: Vectors = (mean / (np.linalg.norm(mean) or 1)).astype(np.float32)
        return vector

    def can_read(self, text: str) -> bool:
        """To an English model all Japanese looks alike, which is worse than having no model."""
        if text.isascii():
            return True
        letters = [character for character in text if character.isalpha()]
        others = sum(letter > _LAST_LATIN_LETTER for letter in letters)
        return others <= _MAX_SHARE_OF_OTHER_SCRIPTS * len(letters) or self._is_multilingual

    @cached_property
    def _is_multilingual(self) -> bool:
        pieces = [piece.lstrip("▁Ġ") for piece in self._tokenizer.get_vocab()]  # Those two stand for a space.
        return sum(not piece.isascii() for piece in pieces) > _MULTILINGUAL_SHARE * len(pieces)


@lru_cache(maxsize=1)
def load_encoder(files: ModelFiles) -> Encoder:
    try:
        encoder = Encoder(files)
        encoder.encode("test")
    except Exception as error:  # Both libraries raise their own kinds, which have no other base.
        reason = str(error).strip().partition("\n")[0]
        hint = "delete the file and fetch it again, or name a sentence embedding model in gitkb.embeddings"
        raise GitkbError(f"the model {files.network} cannot be run ({reason})", hint=hint) from error
    return encoder
