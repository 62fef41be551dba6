"""Looks for many words and phrases in a text at once. Sets do this far faster than a regular expression."""

import re
import string

_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly")
_LETTERS = (string.ascii_lowercase + "'").encode()
_OTHERS_TO_SPACES = bytes(byte if byte in _LETTERS else ord(" ") for byte in range(256))
# Every vocabulary adds its keys, so that one pass over a text finds the few words that matter to any of them.
_KEYS_OF_ALL: set[str] = set()


class Words:
    """A text, split once for every vocabulary that is asked about it."""

    def __init__(self, text: str) -> None:
        letters = text.replace("’", "'").encode("ascii", "replace").lower()
        self.english = letters.translate(_OTHERS_TO_SPACES).decode().split()
        self.known = _KEYS_OF_ALL.intersection(self.english)
        self.japanese = "" if text.isascii() else text


class Vocabulary:
    def __init__(self, english: str, japanese: str) -> None:
        """Commas separate the English entries, and a final `*` allows an ending. Spaces separate the Japanese ones."""
        self._japanese = japanese.split()
        self._words: set[str] = set()
        self._phrases: dict[str, list[str]] = {}
        for entry in re.split(r",\s+", english.strip()):
            endings = _ENDINGS if entry.endswith("*") else [""]
            for ending in endings:
                self._add(entry.removesuffix("*") + ending)
        self._phrase_keys = set(self._phrases)
        _KEYS_OF_ALL.update(self._words, self._phrases)

    def _add(self, entry: str) -> None:
        if " " in entry:
            longest_word = max(entry.split(), key=len)  # It is the likeliest to be rare.
            self._phrases.setdefault(longest_word, []).append(f" {entry} ")
        else:
            self._words.add(entry)

    def occurs_in(self, words: Words) -> bool:
        if not self._words.isdisjoint(words.known):
            return True
        keys = self._phrase_keys & words.known
        if keys and self._has_a_phrase(words, keys):
            return True
        return bool(words.japanese) and any(entry in words.japanese for entry in self._japanese)

    def _has_a_phrase(self, words: Words, keys: set[str]) -> bool:
        spaced = f" {' '.join(words.english)} "
        for key in keys:
            for phrase in self._phrases[key]:
                if phrase in spaced:
                    return True
        return False
