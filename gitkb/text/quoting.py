"""Decides whether text that a page can do without is safe to quote. Unlike `secrets`, it acts on a mere suspicion."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gitkb.text.randomness import has_long_random_token, is_generated
from gitkb.text.secrets import (
    ASSIGNMENT,
    CURL_LOGIN,
    MYSQL_LOGIN,
    NAME_CLUES,
    OPTION,
    SQL_LOGIN,
    find_secret,
    is_password,
)

_KEY_FILE_NAME = (
    r"(?i)(?:^|/)(?:\.env[^/]*|id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|client_secret[^/]*\.json|\.docker/config\.json"
    r"|[._]?(?:netrc|npmrc|pypirc|pgpass|htpasswd|kube/?config|dockercfg|s3cfg|my\.cnf)"
    r"|[^/]*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|asc|gpg|ovpn|tfvars|tfstate)"
    r"|(?:[^/]*[._-])?(?:(?:api|priv|private)?key|keystore|secret|credential|password|token|service.account)s?"
    r"|[^/]*[._-]pass|\.?(?:ssh|secrets)/[^/.]*)"
    # A data format, an environment or a copy may follow: `secrets.prod.yaml`, `tls.key.old`.
    r"(?:\.(?:txt|json|ya?ml|toml|ini|conf|xml|properties|prod|production|staging|dev|local|enc|old|bak|j2)){0,3}$"
)
_KEY_FILE_CLUES = ("PRIVATE KEY", "PuTTY", "kind: Secret")
_MIXED = re.compile(r"[0-9][A-Za-z]{1,20}[0-9]")
_KEY_FILE_MARK = r"(?m)^[ \t]*(?:-+ ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY|PuTTY-User-Key-File|kind: Secret\s*$)"
# Random, and public by what stands around them.
_PUBLIC_HASH = (
    r"(?i)(?:\b(?:commits?|reverts|fixes:|refs?:|follow-?up to:?|since"
    r"|(?:regression|introduced|fixed) (?:in|from|by))\s+|/(?:commits?|blob|tree)/)"
    r"[0-9a-f]{7,40}\b|\bsha(?:256|512):[0-9a-f]{64,128}\b"
)
_QUOTED = r"""[bru]?["']([^"'\n]{4,200})["']"""
_BARE = r"""([^\s"'`]{4,200})"""
# Where whatever stands is a password, however plain.
_PASSWORD_PLACES = (
    ASSIGNMENT + _QUOTED,
    OPTION + _BARE,
    CURL_LOGIN,
    r"://[^\s:/@]{0,128}:([^\s/@]{3,256})@(?!sha\d)",
    r"(?:PASS(?:WORD|WD)?|SECRET|TOKEN|_KEY)(?:=|:-)" + _BARE,
    r"(?im)(?:password|passwd|passphrase|secret)(?:: +|=|\s{1,40}value: +)([\w!#%&*+@^~-]{6,200})\r?$",
    MYSQL_LOGIN,
    SQL_LOGIN,
    r"(?i)\blogin \S{1,100}\s{1,20}password " + _BARE,
)
# No list of places is complete, so a word with a password's shape is suspect on any line near one of these.
_TALK_OF_LOGINS = (
    r"(?i)pass(?!e[sd]|ing| )|(?:require|store|key)pass|\bpwd?\b|psk|secret|token|credential|auth(?!or\b)|log_?in"
    r"|[_a-z]key\b|securestring|getconnection|redis-cli|sqlcmd|@tcp\(|パスワード"
)
# Each match of `_PASSWORD_PLACES` and `_TALK_OF_LOGINS` holds one of these, in some letter case.
_LOGIN_CLUES = (
    *NAME_CLUES,
    *"pw psk auth login log_in :// @tcp( curl mysql identified securestring getconnection redis-cli sqlcmd".split(),
)
_WORD = r"""(["']?)(?<![A-Za-z0-9])([A-Za-z0-9][A-Za-z0-9!#%&*+^~]{7,200}+)(?![(\[_]|[./-]\w)"""


def is_named_like_a_key(path: str) -> bool:
    return re.search(_KEY_FILE_NAME, path) is not None


def is_safe_to_quote(passage: str, file: str = "") -> bool:
    """`file` is the text that the passage comes from. A value's name, or a key's first line, may stand only there."""
    if find_secret(passage) or has_long_random_token(re.sub(_PUBLIC_HASH, " ", passage)):
        return False
    if any(clue in file for clue in _KEY_FILE_CLUES) and re.search(_KEY_FILE_MARK, file):
        return False
    context = _lines_worth_reading(file, passage) if file else ""
    if context and find_secret(context):
        return False
    return not any(value in passage for value in _possible_passwords(f"{passage}\n{context}"))


def quotable(text: str) -> str:
    """Returns the text, or "" if it may hold a secret."""
    return text if is_safe_to_quote(text) else ""


def _lines_worth_reading(file: str, passage: str) -> str:
    """Keeps the passage's lines and those that mix letters with digits, each with the line above.

    Running every rule over a whole source file would cost more than the rest of a flush.
    """
    quoted = {line.strip() for line in passage.split("\n") if len(line.strip()) > 3}
    kept = []
    for above, line in pairwise(["", *file.split("\n")]):
        if line.strip() in quoted or _MIXED.search(line):
            kept += [above, line]
    return "\n".join(kept)


def _possible_passwords(text: str) -> list[str]:
    folded = text.casefold()
    if not any(clue in folded for clue in _LOGIN_CLUES):
        return []
    values = [value for place in _PASSWORD_PLACES for value in re.findall(place, text)]
    # With no quotes it may be a variable or the next word of a sentence, and those seldom hold a digit.
    for value in re.findall(ASSIGNMENT + r"([\w!#%&*+@^~-]{6,200})(?![\w(\[])", text):
        if re.search(r"[0-9]", value) and not value.isdigit():
            values.append(value)
    values += _password_shaped_words(text)
    return [value for value in values if is_password(value) and "(" not in value[:12]]


def _password_shaped_words(text: str) -> Iterator[str]:
    lines = text.split("\n")
    near_talk: set[str] = set()
    for number, line in enumerate(lines):
        if re.search(_TALK_OF_LOGINS, line):
            near_talk.update(lines[max(number - 1, 0) : number + 2])
    for quote, word in re.findall(_WORD, "\n".join(near_talk)):
        if _is_shaped_like_a_password(word, is_quoted=bool(quote)):
            yield word


def _is_shaped_like_a_password(word: str, *, is_quoted: bool) -> bool:
    """A name such as `OAuth2Client` mixes letters with digits too, so a word with no quotes needs more than that."""
    if re.fullmatch("[0-9a-f]{7,12}|0x[0-9A-Fa-f]+", word) or not re.search("[A-Za-z]{2}", word):
        return False
    if is_generated(word):
        return True
    has_digit = re.search("[0-9]", word) is not None
    return has_digit and (is_quoted or re.search("[!#&]|[a-z](?:19|20)[0-9]{2}$", word) is not None)
