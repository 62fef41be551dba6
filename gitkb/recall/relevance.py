"""Decides whether a lesson fits a text well enough to be offered unasked. Unlike search, it often finds nothing."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from gitkb.recall.everyday import is_common, telling_words
from gitkb.recall.index import Index
from gitkb.recall.model import WIKI, Entry, Found
from gitkb.recall.passages import best_passage
from gitkb.recall.selection import matches_words, matching
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS, Match
from gitkb.store.fulltext.terms import search_terms, terms_of
from gitkb.text.plain import printable, unix_lines
from gitkb.text.tokens import is_cjk, split_words

_CANDIDATES = 20
_MAX_SENTENCES = 200
_MIN_OVERLAP = 0.08  # The share of the sentence that matches, times the share of the lesson.
_PLAIN_OVERLAP = 0.25  # From here on it does not matter how common the words are.
_MAX_BY_CHANCE = 3  # Entries.
_MIN_QUOTED = 0.65
_RARE = 3  # Entries that hold a word.
_SHORT = 8  # Words.


def fitting(index: Index, text: str, labels: Sequence[str] = (), *, is_code: bool = False) -> list[Found]:
    """The entries that one of the text's sentences or lines is clearly about, with scores up to 1."""
    pieces = re.split(r"\n|(?<=[.!?])\s|[。！？]", text[:MAX_QUERY_CHARACTERS])
    sentences = [words for piece in dict.fromkeys(pieces) if (words := telling_words(piece))][:_MAX_SENTENCES]
    everything = list(dict.fromkeys(word for words in sentences for word in words))
    if len(sentences) > 1 and len(everything) <= 2 * _SHORT and not is_code:
        sentences.append(everything)
    matches = index.fulltext.search(" . ".join(everything), _CANDIDATES, labels=labels, typos=False)
    (total,) = index.db.execute("SELECT count(*) FROM fulltext_documents").fetchone()
    fits = []
    for found, match in matching(index, matches):
        subject = _Subject(index, found.entry, match, total, text_size=len(everything), is_code=is_code)
        if shared := max(map(subject.evidence, sentences), key=len):
            fits.append(found._replace(score=match.score / matches[0].score, why=matches_words(shared), words=shared))
    return fits


def error_lines(output: str) -> str:
    """The lines of a failed command's output that say what went wrong, without the paths in them."""
    lines = [line[:400] for line in printable(unix_lines(output[-200_000:])).split("\n") if line.strip()]
    trouble = r"(?i)err|exception|fail|fatal|panic|denied|refused|cannot|not |unable|invalid|time.?out|エラー|失敗"
    telling = [line for line in lines if re.search(trouble, line)]
    chosen = dict.fromkeys([*telling[:10], *telling[-10:], *lines[-3:]])
    return "\n".join(" ".join(word for word in line.split() if word.count("/") < 2) for line in chosen)


class _Subject:
    """What one entry is about, to hold sentences against."""

    def __init__(self, index: Index, entry: Entry, match: Match, total: int, *, text_size: int, is_code: bool) -> None:
        said = entry.statement if entry.lessons else entry.title
        self._size = max(len(telling_words(said)), 1)
        self._terms = set(search_terms(" ".join([entry.title, entry.text if entry.lessons else "", *entry.keywords])))
        self._names = {word.lower() for word in split_words(said) if re.search("[a-z][A-Z]|[A-Z]{2}[a-z]", word)}
        self._index, self._entry = index, entry
        self._holders = {term.stem: term.documents for term in match.terms}
        self._total, self._text_size, self._is_code = total, text_size, is_code

    def evidence(self, sentence: Sequence[str]) -> list[str]:
        """The sentence's words that show it to be about this entry; none if they could be chance."""
        shared = list(_held(sentence, self._terms))
        if any(map(self._settles_it, shared)):
            return shared
        count = len(shared)
        overlap = count / len(sentence) * min(count / self._size, 1)
        # Code shares words with everything.
        fewest, least = (3, 2 * _MIN_OVERLAP) if self._is_code else (2, _MIN_OVERLAP)
        is_enough = count >= fewest and overlap >= least and (count > fewest or not all(map(is_common, shared)))
        if is_enough and (overlap >= _PLAIN_OVERLAP or self._is_unlikely(shared, len(sentence))):
            return shared
        return [] if self._is_code or self._entry.type == WIKI else self._quoted(sentence)

    def _quoted(self, sentence: Sequence[str]) -> list[str]:
        """A commit's explanation or a page's body often quotes the error, and then in one place."""
        enough = max(3, _MIN_QUOTED * len(sentence))
        if len(anywhere := list(_held(sentence, self._holders))) < enough:
            return []
        quoted = list(_held(anywhere, set(search_terms(best_passage(self._index.body(self._entry.key), anywhere)))))
        return quoted if len(quoted) >= enough and self._is_unlikely(quoted, len(sentence)) else []

    def _settles_it(self, word: str) -> bool:
        """One rare word is enough if it is an identifier, a name in a short text, or all that was said."""
        if self._frequency(word) > _RARE or is_common(word):
            return False
        if word.isascii() and ("_" in word.strip("_") or re.search("[a-z][A-Z]", word)):
            return True
        is_name = len(word) > 2 and (word.isupper() or word.lower() in self._names)
        return not self._is_code and (self._text_size == 1 or (is_name and self._text_size <= _SHORT))

    def _is_unlikely(self, words: Sequence[str], among: int) -> bool:
        """Whether few other entries would share so much with the sentence by chance."""
        chance = math.prod(max(self._frequency(word) - 1, 0) / self._total for word in words)
        return self._total * chance * math.comb(among, len(words)) < _MAX_BY_CHANCE

    def _frequency(self, word: str) -> int:
        return min((self._holders[term] for term in _keys(word) if term in self._holders), default=self._total)


def _held(words: Iterable[str], terms: Collection[str]) -> Iterator[str]:
    for word in words:
        keys = _keys(word)
        if 2 * sum(key in terms for key in keys) >= len(keys):
            yield word


def _keys(word: str) -> Sequence[str]:
    """An identifier must match whole, and Japanese by pairs of characters."""
    terms = terms_of(word)
    return [term for term in terms if len(term) == min(len(word), 2)] if is_cjk(word) else terms[:1]
