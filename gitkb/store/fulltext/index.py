"""A full-text index over titled documents, inside a cache database whose schema includes `FULLTEXT_SCHEMA`.

FTS5 finds the likely documents. They are then scored here, because its own BM25 has fixed parameters, does not say
which terms matched, and gives no weight to a word that half of a small base holds.
"""

import math
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitkb.store.fulltext.terms import (
    is_fragment,
    joined_terms,
    matched_parts,
    other_spacings,
    search_terms,
    search_words,
    spellings_of,
    terms_of,
)
from gitkb.text.tokens import is_cjk

MAX_QUERY_CHARACTERS = 20_000
MAX_QUERY_TERMS = 96

FULLTEXT_SCHEMA = """
CREATE TABLE IF NOT EXISTS fulltext_documents (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, labels TEXT NOT NULL, title_size INTEGER, body_size INTEGER
);
CREATE VIRTUAL TABLE IF NOT EXISTS fulltext USING fts5(title, body, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS fulltext_terms USING fts5vocab(fulltext, row);
CREATE VIRTUAL TABLE IF NOT EXISTS fulltext_words USING fts5(words, tokenize = ascii, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE IF NOT EXISTS fulltext_spelled USING fts5vocab(fulltext_words, row);
"""

_CANDIDATES = 80
_TITLE_WEIGHT = 5.0
_LENGTH_PENALTY = 0.75
# BM25's k1. Overlapping pairs of characters repeat by chance more often than words do, so repeats count for less.
_SATURATION, _CJK_SATURATION = 3.0, 0.8
_GUESS_WEIGHT = 0.8
_MIN_COVERAGE_BY_FRAGMENTS = 0.25
_MAX_RESPELLED = 6
_LEADERS = 3
_OPENING_CHARACTERS = 400


class Term(NamedTuple):
    stem: str
    word: str  # As the query spelled it, or as it was corrected.
    documents: int
    weight: float


class Match(NamedTuple):
    key: str
    score: float
    terms: tuple[Term, ...]  # Those of the query that the document holds, rarest first.
    coverage: float  # Their share of the query's weight, from 0 to 1. Words that no document holds weigh most.

    @property
    def words(self) -> list[str]:
        """Of a run of Japanese, the stretches that matched."""
        stems = {term.stem for term in self.terms}
        words = dict.fromkeys(term.word for term in self.terms)
        return list(dict.fromkeys(part for word in words for part in matched_parts(word, stems)))


class FullText:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, key: str, title: str, body: str, labels: Iterable[str] = ()) -> None:
        """Replaces any document with this key. Call it inside `writing`."""
        self.remove(key)
        title_words, body_words = search_words(title), search_words(body)
        fields = [[term for word in words for term in terms_of(word)] for words in (title_words, body_words)]
        spellings = {spelling for word in {*title_words, *body_words} for spelling in spellings_of(word)}
        row = self._db.execute(
            "INSERT INTO fulltext_documents VALUES (NULL, ?, ?, ?, ?)", (key, _fenced(labels), *map(len, fields))
        ).lastrowid
        texts = (_spaced(terms + joined_terms(text)) for terms, text in zip(fields, (title, body), strict=True))
        self._db.execute("INSERT INTO fulltext (rowid, title, body) VALUES (?, ?, ?)", (row, *texts))
        self._db.execute("INSERT INTO fulltext_words (rowid, words) VALUES (?, ?)", (row, " ".join(spellings)))

    def remove(self, key: str) -> None:
        if row := self._db.execute("SELECT id FROM fulltext_documents WHERE key = ?", (key,)).fetchone():
            for table in ("fulltext_documents", "fulltext", "fulltext_words"):
                self._db.execute(f"DELETE FROM {table} WHERE rowid = ?", row)

    def search(self, query: str, limit: int = 10, *, labels: Iterable[str] = (), typos: bool = True) -> list[Match]:
        """The best documents that hold any of the query's words and all of `labels`. Nothing in a query is syntax."""
        total, title_size, body_size = self._db.execute(
            "SELECT count(*), avg(title_size), avg(body_size) FROM fulltext_documents"
        ).fetchone()
        terms = self._read_query(query[:MAX_QUERY_CHARACTERS], total, typos) if total else []
        known = sorted((term for term in terms if term.documents), key=lambda term: -term.weight)[:MAX_QUERY_TERMS]
        if not known:
            return []
        whole = sum(term.weight for term in terms)
        matches = []
        for key, title, body, *sizes in self._candidates(known, labels, max(_CANDIDATES, limit)):
            in_title, in_body = _TITLE_WEIGHT / _stretch(sizes[0], title_size), 1 / _stretch(sizes[1], body_size)
            score, held = 0.0, []
            for term in known:
                spaced = f" {term.stem} "
                if frequency := in_title * title.count(spaced) + in_body * body.count(spaced):
                    saturation = _CJK_SATURATION if is_cjk(term.stem) else _SATURATION
                    score += term.weight * frequency * (saturation + 1) / (frequency + saturation)
                    held.append(term)
            coverage = sum(term.weight for term in held) / whole
            if coverage >= _MIN_COVERAGE_BY_FRAGMENTS or not all(is_fragment(term.stem) for term in held):
                matches.append(Match(key, score, tuple(held), coverage))
        return sorted(matches, key=lambda match: (-match.score, match.key))[:limit]

    def with_feedback(self, matches: Sequence[Match]) -> list[Match]:
        """Ranks higher what reads like the best matches: documents on one subject share more than a query's words.

        The very best keeps its place, so that several alike cannot outvote it.
        """
        openings = [self._opening(match.key) for match in matches]
        leaders = [(match.score**2 / matches[0].score, openings[n]) for n, match in enumerate(matches[:_LEADERS])]
        lifted = []
        for match, opening in zip(matches, openings, strict=True):
            lift = sum(weight * (1 if match is matches[0] else _cosine(opening, other)) for weight, other in leaders)
            lifted.append(match._replace(score=match.score + lift / _LEADERS))
        return sorted(lifted, key=lambda match: (-match.score, match.key))

    def _opening(self, key: str) -> set[str]:
        rows = self._db.execute(
            "SELECT title || substr(body, 1, ?) FROM fulltext_documents JOIN fulltext ON fulltext.rowid = id "
            "WHERE key = ?",
            (_OPENING_CHARACTERS, key),
        )
        return {term for (text,) in rows for term in text.split()}

    def _read_query(self, query: str, total: int, typos: bool) -> list[Term]:
        terms: dict[str, Term] = {}

        def note(stem: str, word: str, share: float = 1.0) -> Term:
            if stem not in terms:
                row = self._db.execute("SELECT doc FROM fulltext_terms WHERE term = ?", (stem,)).fetchone()
                documents = row[0] if row else 0
                rarity = math.log(1 + (total - documents + 0.5) / (documents + 0.5))
                terms[stem] = Term(stem, word, documents, share * rarity)
            return terms[stem]

        words = search_words(query)
        for word in words:
            for stem in terms_of(word):
                note(stem, word)
        for stem, word in other_spacings(words):
            if stem not in terms and not note(stem, word, _GUESS_WEIGHT).documents:
                del terms[stem]
        if typos:
            for unknown, meant in self._respelled(words, terms):
                terms.pop(unknown, None)
                note(search_terms(meant)[0], meant, _GUESS_WEIGHT)
        return list(terms.values())

    def _respelled(self, words: Sequence[str], terms: dict[str, Term]) -> list[tuple[str, str]]:
        """Each stem that no document holds, with a word that may have been meant."""
        from gitkb.store.fulltext.spelling import respell

        spelled = {
            stem: spelling for word in words for stem, spelling in zip(terms_of(word), spellings_of(word), strict=False)
        }
        unknown = [stem for stem in spelled if not terms[stem].documents][:_MAX_RESPELLED]
        return [(stem, meant) for stem in unknown for meant in respell(self._db, spelled[stem], stem)]

    def _candidates(self, terms: Sequence[Term], labels: Iterable[str], limit: int) -> sqlite3.Cursor:
        wanted = [_fenced([label]) for label in labels]
        return self._db.execute(
            f"""
            SELECT key, title, body, title_size, body_size FROM (
                SELECT id, key, title_size, body_size FROM fulltext JOIN fulltext_documents ON id = fulltext.rowid
                WHERE fulltext MATCH ? {"AND instr(labels, ?) " * len(wanted)}
                ORDER BY bm25(fulltext, {_TITLE_WEIGHT}, 1), key LIMIT ?
            ) CROSS JOIN fulltext ON fulltext.rowid = id
            """,
            (" OR ".join(f'"{term.stem}"' for term in terms), *wanted, min(limit, 1 << 31)),
        )


def _stretch(size: int, average: float) -> float:
    return 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * size / (average or 1)


def _cosine(one: set[str], other: set[str]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other) or 1)


def _spaced(terms: Sequence[str]) -> str:
    """Each term has a space of its own on both sides, so `str.count` can count it."""
    return f" {'  '.join(terms)} "


def _fenced(labels: Iterable[str]) -> str:
    return "".join(f"\n{label}\n" for label in labels)
