"""Says how close texts are in meaning, and keeps their vectors in the cache."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from gitkb.store.cache import IN_LIST
from gitkb.store.meaning.encoder import MAX_CHARACTERS, Encoder, Vectors
from gitkb.store.project import Project

Key = TypeVar("Key")

MAX_VECTORS = 100_000

_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, digest TEXT UNIQUE, vector BLOB NOT NULL);"
# Some models put unrelated texts at a cosine of 0, and others at 0.7. These show where.
_UNRELATED = (
    "The oven should be hot before the bread goes in.",
    "Close the database connection when the request ends.",
    "Our train was an hour late on Tuesday.",
    "A violin has four strings and no frets.",
    "Which compiler flags does the release build use?",
)


class Meaning:
    """Use it from a function marked with `uses_cache`."""

    def __init__(self, project: Project, encoder: Encoder) -> None:
        self._project = project
        self._encoder = encoder

    def closeness(self, query: str, texts: Mapping[Key, str]) -> dict[Key, float]:
        """Gives about 0 for an unrelated text and 1 for the same. It leaves out what the model cannot read."""
        query = query[:MAX_CHARACTERS]
        if not self._encoder.can_read(query):
            return {}
        vectors = self.vectors(texts)
        if not vectors:
            return {}
        cosines = np.stack(list(vectors.values())) @ self._encoder.encode(query)  # A query is never stored.
        floor = self._cosine_of_unrelated_texts()
        return dict(zip(vectors, ((cosines - floor) / (1 - floor)).tolist(), strict=True))

    def vectors(self, texts: Mapping[Key, str]) -> dict[Key, Vectors]:
        """Works out and stores those that the cache lacks."""
        openings = {key: text[:MAX_CHARACTERS] for key, text in texts.items()}
        readable = {key: text for key, text in openings.items() if self._encoder.can_read(text)}
        return dict(zip(readable, self._cached(list(readable.values())), strict=True))

    def _cosine_of_unrelated_texts(self) -> float:
        vectors = np.stack(self._cached(_UNRELATED))
        pairs = np.triu_indices(len(vectors), k=1)
        return min(float((vectors @ vectors.T)[pairs].mean()), 0.99)

    def _cached(self, texts: Sequence[str]) -> list[Vectors]:
        db = self._project.cache.database("meaning", _SCHEMA)
        digests = [self._digest(text) for text in texts]
        query = f"SELECT digest, vector FROM vectors WHERE digest {IN_LIST}"
        stored = dict(db.execute(query, (json.dumps(digests),)))
        missing = {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in stored}
        # Each is committed by itself, so that a hook that runs out of time keeps what it has done.
        for digest, text in self._project.reporter.track(missing.items(), "Reading for meaning", len(missing)):
            stored[digest] = self._encoder.encode(text).tobytes()
            db.execute("INSERT OR IGNORE INTO vectors (digest, vector) VALUES (?, ?)", (digest, stored[digest]))
        if missing:
            db.execute("DELETE FROM vectors WHERE id <= (SELECT max(id) FROM vectors) - ?", (MAX_VECTORS,))
        return [np.frombuffer(stored[digest], dtype=np.float32) for digest in digests]

    def _digest(self, text: str) -> str:
        return hashlib.sha256(f"{self._encoder.version} {text}".encode(errors="replace")).hexdigest()[:32]
