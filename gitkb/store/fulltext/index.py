"""A full-text index over titled documents, inside a cache database whose schema includes `FULLTEXT_SCHEMA`.

FTS5 finds the likely documents. They are then scored here, because its own BM25 has fixed parameters, does not say
which terms matched, and gives no weight to a word that half of a small base holds.
"""

import math
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitkb.store.fulltext.terms import (
    KEYWORD_TERMS,
    is_fragment,
    joined_terms,
    keyword_terms,
    keywords_asked_for,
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
CREATE TABLE IF NOT EXISTS fulltext_totals AS SELECT 0 AS documents, 0 AS titles, 0 AS bodies;
CREATE VIRTUAL TABLE IF NOT EXISTS fulltext USING fts5(title, body, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS fulltext_terms USING fts5vocab(fulltext, row);
CREATE VIRTUAL TABLE IF NOT EXISTS fulltext_words USING fts5(words, tokenize = ascii, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE IF NOT EXISTS fulltext_spelled USING fts5vocab(fulltext_words, row);
"""

_CANDIDATES = 80
_MAX_SQL_LIMIT = 1 << 31
_TITLE_WEIGHT = 5.0
_LENGTH_PENALTY = 0.75  # BM25's b.
_SATURATION = 3.0  # BM25's k1.
# Overlapping pairs of characters repeat by chance more often than words do, so repeats count for less.
_CJK_SATURATION = 0.8
_GUESS_WEIGHT = 0.8  # Of a term that the query did not spell that way.
_MIN_COVERAGE_BY_FRAGMENTS = 0.25
_MAX_RESPELLED = 6
_FEEDBACK_DOCUMENTS = 3
_OPENING_CHARACTERS = 400


class Term(NamedTuple):
    stem: str
    word: str  # As the query spelled it, or as it was corrected.
    documents: int  # How many hold it.
    weight: float


class Match(NamedTuple):
    key: str
    score: float
    terms: tuple[Term, ...]  # Those of the query that the document holds, rarest first.
    coverage: float  # Their share of the query's weight, from 0 to 1. Words that no document holds weigh most.

    @property
    def words(self) -> list[str]:
        """Gives the query's words that matched, and of a run of Japanese the parts that did."""
        stems = {term.stem for term in self.terms}
        parts = []
        for word in dict.fromkeys(term.word for term in self.terms):
            parts += matched_parts(word, stems)
        return list(dict.fromkeys(parts))


class _Statistics(NamedTuple):
    """The size of the whole index. A title's or a body's size is its number of terms."""

    documents: int
    average_title_size: float
    average_body_size: float


class _Candidate(NamedTuple):
    """A document as it is stored: its title and body are terms, as `_spaced` writes them."""

    key: str
    title: str
    body: str
    title_size: int
    body_size: int


class FullText:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, key: str, title: str, body: str, labels: Iterable[str] = ()) -> None:
        """Replaces any document with this key. Call it inside `writing`."""
        self.remove(key)
        title_words = search_words(title)
        body_words = search_words(body)
        title_terms = [term for word in title_words for term in terms_of(word)]
        body_terms = [term for word in body_words for term in terms_of(word)]
        spellings = {spelling for word in {*title_words, *body_words} for spelling in spellings_of(word)}
        row_id = self._db.execute(
            "INSERT INTO fulltext_documents (key, labels, title_size, body_size) VALUES (?, ?, ?, ?)",
            (key, _delimited(labels), len(title_terms), len(body_terms)),
        ).lastrowid
        self._add_to_totals(1, len(title_terms), len(body_terms))
        title_terms += joined_terms(title) + keyword_terms(title_words)
        body_terms += joined_terms(body) + keyword_terms(body_words)
        self._db.execute(
            "INSERT INTO fulltext (rowid, title, body) VALUES (?, ?, ?)",
            (row_id, _spaced(title_terms), _spaced(body_terms)),
        )
        self._db.execute("INSERT INTO fulltext_words (rowid, words) VALUES (?, ?)", (row_id, " ".join(spellings)))

    def remove(self, key: str) -> None:
        query = "SELECT id, title_size, body_size FROM fulltext_documents WHERE key = ?"
        row = self._db.execute(query, (key,)).fetchone()
        if not row:
            return
        row_id, title_size, body_size = row
        for table in ("fulltext_documents", "fulltext", "fulltext_words"):
            self._db.execute(f"DELETE FROM {table} WHERE rowid = ?", (row_id,))
        self._add_to_totals(-1, -title_size, -body_size)

    def document_count(self) -> int:
        return self._statistics().documents

    def count_holding(self, term: str) -> int:
        return _count_holding(self._db, term)

    def keys_holding(self, term: str, most: int) -> list[str]:
        """Gives the documents that hold the term, or none if there are more than `most`."""
        query = "SELECT key FROM fulltext JOIN fulltext_documents ON id = fulltext.rowid WHERE fulltext MATCH ? LIMIT ?"
        keys = sorted(key for (key,) in self._db.execute(query, (f'"{term}"', most + 1)))
        return keys if len(keys) <= most else []

    def search(self, query: str, limit: int = 10, *, labels: Iterable[str] = (), typos: bool = True) -> list[Match]:
        """Gives the best documents that hold any of the query's words and all of `labels`.

        Nothing in a query is syntax.
        """
        statistics = self._statistics()
        if not statistics.documents:
            return []
        terms = _QueryReader(self._db, statistics.documents).read(query[:MAX_QUERY_CHARACTERS], typos=typos)
        indexed = [term for term in terms if term.documents]
        rarest = sorted(indexed, key=lambda term: -term.weight)[:MAX_QUERY_TERMS]
        if not rarest:
            return []
        query_weight = sum(term.weight for term in terms)
        matches = []
        for candidate in self._candidates(rarest, labels, max(_CANDIDATES, limit)):
            score, held = _bm25(candidate, rarest, statistics)
            coverage = sum(term.weight for term in held) / query_weight
            only_fragments = all(is_fragment(term.stem) for term in held)
            if coverage >= _MIN_COVERAGE_BY_FRAGMENTS or not only_fragments:
                matches.append(Match(candidate.key, score, held, coverage))
        return _best_first(matches)[:limit]

    def with_feedback(self, matches: Sequence[Match]) -> list[Match]:
        """Ranks higher what reads like the best matches: documents on one subject share more than a query's words.

        The very best keeps its place, so that several alike cannot outvote it.
        """
        if not matches:
            return []
        best = matches[0]
        openings = {match.key: self._opening_terms(match.key) for match in matches}
        lifted = []
        for match in matches:
            lifts = []
            for leader in matches[:_FEEDBACK_DOCUMENTS]:
                likeness = 1 if match is best else _cosine(openings[match.key], openings[leader.key])
                lifts.append(leader.score**2 / best.score * likeness)
            lifted.append(match._replace(score=match.score + sum(lifts) / _FEEDBACK_DOCUMENTS))
        return _best_first(lifted)

    def _add_to_totals(self, documents: int, titles: int, bodies: int) -> None:
        """A trigger, or an update that names no row, would make FTS5 write a segment for each document."""
        query = """
            UPDATE fulltext_totals SET documents = documents + ?, titles = titles + ?, bodies = bodies + ?
            WHERE rowid = 1
        """
        self._db.execute(query, (documents, titles, bodies))

    def _statistics(self) -> _Statistics:
        query = "SELECT documents, 1.0 * titles / documents, 1.0 * bodies / documents FROM fulltext_totals"
        return _Statistics(*self._db.execute(query).fetchone())

    def _opening_terms(self, key: str) -> set[str]:
        rows = self._db.execute(
            "SELECT title || substr(body, 1, ?) FROM fulltext_documents JOIN fulltext ON fulltext.rowid = id "
            "WHERE key = ?",
            (_OPENING_CHARACTERS, key),
        )
        return {term for (text,) in rows for term in text.split()} - KEYWORD_TERMS

    def _candidates(self, terms: Sequence[Term], labels: Iterable[str], limit: int) -> Iterator[_Candidate]:
        any_term = " OR ".join(f'"{term.stem}"' for term in terms)
        wanted_labels = [_delimited([label]) for label in labels]
        has_label = "AND (SELECT instr(labels, ?) FROM fulltext_documents WHERE id = fulltext.rowid) "
        # Keys are read only for the documents that may make the limit, and texts only for those that do.
        query = f"""
            WITH scored (id, score) AS (
                SELECT rowid, bm25(fulltext, {_TITLE_WEIGHT}, 1) FROM fulltext
                WHERE fulltext MATCH ? {has_label * len(wanted_labels)}
            ), best AS (
                SELECT id, key, title_size, body_size FROM scored CROSS JOIN fulltext_documents USING (id)
                WHERE score <= (SELECT max(score) FROM (SELECT score FROM scored ORDER BY score LIMIT ?))
                ORDER BY score, key LIMIT ?
            )
            SELECT key, title, body, title_size, body_size FROM best CROSS JOIN fulltext ON fulltext.rowid = id
        """
        limit = min(limit, _MAX_SQL_LIMIT)
        rows = self._db.execute(query, (any_term, *wanted_labels, limit, limit))
        return (_Candidate(*row) for row in rows)


class _QueryReader:
    """Turns one query into terms, each weighted by how rare it is in the index."""

    def __init__(self, db: sqlite3.Connection, document_count: int) -> None:
        self._db = db
        self._document_count = document_count
        self._terms: dict[str, Term] = {}

    def read(self, query: str, *, typos: bool) -> list[Term]:
        words = search_words(query)
        for word in words:
            for stem in terms_of(word):
                self._add(stem, word)
        for term, word in keywords_asked_for(query):
            self._add(term, word)
        self._add_other_spacings(words)
        if typos:
            self._correct_typos(words)
        return list(self._terms.values())

    def _add(self, stem: str, word: str, share: float = 1.0) -> None:
        if stem not in self._terms:
            self._terms[stem] = self._look_up(stem, word, share)

    def _look_up(self, stem: str, word: str, share: float) -> Term:
        documents = _count_holding(self._db, stem)
        rarity = math.log(1 + (self._document_count - documents + 0.5) / (documents + 0.5))
        return Term(stem, word, documents, share * rarity)

    def _add_other_spacings(self, words: Sequence[str]) -> None:
        for stem, word in other_spacings(words):
            if stem in self._terms:
                continue
            guess = self._look_up(stem, word, _GUESS_WEIGHT)
            if guess.documents:
                self._terms[stem] = guess

    def _correct_typos(self, words: Sequence[str]) -> None:
        """Replaces each stem that no document holds with the words that may have been meant."""
        spelling_by_stem: dict[str, str] = {}
        for word in words:
            spelling_by_stem.update(zip(terms_of(word), spellings_of(word), strict=False))
        unknown = [stem for stem in spelling_by_stem if not self._terms[stem].documents]
        if not unknown:
            return
        from gitkb.store.fulltext.spelling import respell

        for stem in unknown[:_MAX_RESPELLED]:
            for meant in respell(self._db, spelling_by_stem[stem], stem):
                self._terms.pop(stem, None)
                self._add(search_terms(meant)[0], meant, _GUESS_WEIGHT)


def _count_holding(db: sqlite3.Connection, term: str) -> int:
    row = db.execute("SELECT doc FROM fulltext_terms WHERE term = ?", (term,)).fetchone()
    return row[0] if row else 0


def _bm25(candidate: _Candidate, terms: Sequence[Term], statistics: _Statistics) -> tuple[float, tuple[Term, ...]]:
    """Gives the document's score, and the terms that it holds."""
    title_weight = _TITLE_WEIGHT / _length_norm(candidate.title_size, statistics.average_title_size)
    body_weight = 1 / _length_norm(candidate.body_size, statistics.average_body_size)
    score = 0.0
    held = []
    for term in terms:
        spaced = f" {term.stem} "
        frequency = title_weight * candidate.title.count(spaced) + body_weight * candidate.body.count(spaced)
        if frequency:
            saturation = _CJK_SATURATION if is_cjk(term.stem) else _SATURATION
            score += term.weight * frequency * (saturation + 1) / (frequency + saturation)
            held.append(term)
    return score, tuple(held)


def _length_norm(size: int, average: float) -> float:
    return 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * size / (average or 1)


def _best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.score, match.key))


def _cosine(one: set[str], other: set[str]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other) or 1)


def _spaced(terms: Sequence[str]) -> str:
    """Each term has a space of its own on both sides, so `str.count` can count it."""
    return f" {'  '.join(terms)} "


def _delimited(labels: Iterable[str]) -> str:
    """Each label has a newline on both sides, so `instr` cannot match a part of one."""
    return "".join(f"\n{label}\n" for label in labels)
