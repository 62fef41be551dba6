"""Finds credentials in text, without ever handing their value to the caller.

A find refuses somebody's commit, so these rules must be sure. `quoting` has the strict ones.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from gitkb.text.randomness import is_generated

REDACTED = "[redacted]"
_PUBLIC_VALUE = "|".join(
    [
        r"(?:\.?/|~/|https?:|arn:|sha256:|projects/).*",  # Where a secret is kept.
        r"(?:[a-z]{3,}-){2,}[a-z0-9]{5,10}",  # The name of a Kubernetes object.
        r"(?:\d+(?:h|ms?|s))+",  # A duration.
        r"0x[0-9a-fA-F]{40}",  # The address of a contract.
    ]
)


class Secret(NamedTuple):
    kind: str
    line: int


def find_secrets(text: str) -> Iterator[Secret]:
    line, seen = 1, 0
    for start, _, kind in _spans(text):
        line += text.count("\n", seen, start)
        seen = start
        yield Secret(kind, line)


def find_secret(text: str) -> Secret | None:
    return next(find_secrets(text), None)


def redact(text: str) -> str:
    pieces, kept_from = [], 0
    for start, end, _ in _spans(text):
        pieces += [text[kept_from:start], REDACTED]
        kept_from = end
    return "".join([*pieces, text[kept_from:]])


# Specs, roles and authors repeat from lesson to lesson.
redact_label = lru_cache(maxsize=1024)(redact)


def _is_filled_in(value: str) -> bool:
    """Rules out what documentation puts where a secret would go."""
    return not re.search(
        r"(?i)example|placeholder|redacted|change[-_]?me|your[-_]|dummy|xxxx|\*\*\*|\.\.\.|…|0{8}|[<>{}]|^[$%]", value
    )


def is_password(value: str) -> bool:
    """Tells whether what stands in a password's place is one, and no stand-in or variable."""
    stand_in = re.fullmatch(
        r"(?i)(?:my|db|the|some|app|user|test|dev)?[-_]?(?:pass(?:word|wd)?|pwd?|secret|token|key)\d{0,3}"
        r"|(?:api|access|auth|personal|oauth|github|client)[-_a-z]{0,12}(?:token|key|secret)|パスワード"
        r"|postgres|mysql|redis|root|admin|guest|test|user|bar|tiger|x-oauth-basic|string|[*x#•]+"
        r"|pass\W?word\W\D*|pass\Wword|p(?:@|%40)ss(?:word)?",
        value,
    )
    return _is_filled_in(value) and not stand_in and not re.fullmatch(r"[A-Z_]+|\[.*\]", value)


def _is_random(value: str) -> bool:
    return _is_filled_in(value) and not re.fullmatch(_PUBLIC_VALUE, value) and is_generated(value)


def _is_login(login: str) -> bool:
    """Judges `user:password@host`. A plain password is sure only for a host that others can reach."""
    user, _, rest = login.partition(":")
    password, _, host = rest.partition("@")
    is_version_or_port = re.match(r"v?\d+(?:\.\d|[?#,;)]|$)", password)
    if not is_password(password) or password == user or is_version_or_port or re.fullmatch(r"sha\d+", host):
        return False
    is_local = "." not in host or re.fullmatch(r"127\..*|0\.0\.0\.0|.*\.(?:localhost|test)|host\.docker\..*", host)
    return not is_local or is_generated(password)


class _Rule(NamedTuple):
    kind: str
    clues: tuple[str, ...]
    """Lower-case literals. Only a text that holds one pays for compiling and running the pattern."""
    pattern: str
    """Its last group, or else the whole match, is the secret. `is_real` judges the group around that, if any."""
    is_real: Callable[[str], bool] = _is_filled_in


_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<=_)pass|(?-i:(?<=[a-z])Pass)|(?:require|store)pass|pwd|secret|credentials?"
    r"|(?<!publickey)(?<!page)(?<!page_)token|パスワード|APIキー"
    r"|(?!(?-i:signingkey))"  # Git's setting names a public key.
    r"(?:api|app|access|secret|private|auth|account|signing|encryption|master|license|jwt|hmac)[-_ ]?key)"
    r"(?:[-_]?(?:base|prod(?:uction)?|staging|dev|\d))?"
)
NAME_CLUES = ("pass", "pwd", "secret", "token", "key", "credential", "パスワード", "キー")
_GIVES_VALUE = "|".join(
    [
        r"(?:: ?[\w&\[\]|.?' ]{1,30}| string|\[\d{0,4}\])?[ \t]{0,8}(?:=>|:=|={1,3}|<-)",  # Perhaps after a type.
        r": [|>]-?\r?\n|[ \t]{0,8}(?::-?|[：は])| is ",
        r"(?<=[a-z])[ (](?=[\"'`])|>(?=[^<>\s]{1,200}</)",
        r"(?<=[\"']), ?(?:default ?= ?)?(?=[\"'])|\)? (?:or|\|\||\?\?) (?=[\"'])",  # A default.
        r"[,\s]{1,40}[\"']?value[\"']? ?[:=]",  # A name and a value, as Kubernetes has them.
    ]
)
_STRING_PREFIX = r"""(?:(?:[bru@\\]|"")(?=["']))?"""
# Each of these two ends where a secret's value starts.
ASSIGNMENT = rf"(?i){_NAME}\\?[\"'`]?\]?(?:{_GIVES_VALUE})[ \t]{{0,8}}{_STRING_PREFIX}"
OPTION = rf"(?i)(?:--|(?-i:\b(?:ENV|ARG) ))[\w-]{{0,40}}?{_NAME}[ =][\"']?"
CURL_LOGIN = r"\bcurl\b(?s:.){0,300}?\s(?:-u ?|--user[ =])[\"']?[^\s:]{1,100}:([^\s\"'`]{4,200})"
MYSQL_LOGIN = r"\b(?:mysql\w{0,8}|sshpass)\b[^\n]{0,200}? -p ?[\"']?([^\s\"'`]{4,200})"
SQL_LOGIN = r"(?i)\bidentified by [\"']([^\"'\n]{4,200})"
# It only looks ahead, since a harmless value may hold the next name: `secret = env.SECRET || "..."`.
_VALUE = r"(?=[\"'`]?((?<=[\"'])[!#-&(-~]{10,200}(?=[\"'])|[a-z0-9!#$%&*+./=?@^_{~-]{10,500}+(?![(\[])))"
_START = r"(?<![A-Za-z0-9_-])"
_RULES = (
    _Rule(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:\s|\\[nr]|[>\"'+]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]{0,80}\n){0,200}"
        r"(?![A-Za-z0-9]{0,30} [a-z])[A-Za-z0-9+/]{16}[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z0-9 ]{0,40}-----)?",
        bool,
    ),
    _Rule("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _START + r"gh[pousr]_[A-Za-z0-9]{30,}"),
    _Rule("GitHub token", ("github_pat_",), _START + r"github_pat_[A-Za-z0-9_]{40,}"),
    _Rule("GitLab token", ("glpat-",), _START + r"glpat-[A-Za-z0-9_-]{20,}"),
    _Rule("AWS access key", ("akia", "asia"), _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _Rule("Google API key", ("aiza",), _START + r"AIza[A-Za-z0-9_-]{30,}"),
    _Rule("Google OAuth secret", ("gocspx-", "ya29."), _START + r"(?:GOCSPX-|ya29\.)[A-Za-z0-9_-]{24,}"),
    _Rule("Slack token", ("xox", "xapp-"), _START + r"(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{16,}"),
    _Rule("Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/(T\w{6,14}/B\w{6,14}/\w{20,})"),
    _Rule("Stripe key", ("k_live_", "k_test_", "whsec_"), _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    _Rule("model provider key", ("sk-",), _START + r"sk-[A-Za-z0-9_-]{30,}", _is_random),
    _Rule("Hugging Face token", ("hf_",), _START + r"hf_[A-Za-z0-9]{30,}", _is_random),
    _Rule("npm token", ("npm_",), _START + r"npm_[A-Za-z0-9]{30,}", _is_random),
    _Rule("PyPI token", ("pypi-age",), _START + r"pypi-AgE[A-Za-z0-9_-]{40,}"),
    _Rule("SendGrid key", ("sg.",), _START + r"SG\.[A-Za-z0-9_-]{20,24}\.[A-Za-z0-9_-]{30,}"),
    _Rule("JSON web token", ("eyj",), _START + r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16,}"),
    _Rule("password in a URL", ("://",), r"://([^\s:/@]{0,128}:([^\s/@]{3,256})@\[?[\w.-]{0,255}\w)", _is_login),
    _Rule("authorization header", ("bearer ", "basic "), r"(?i)\b(?:bearer|basic) ([a-z0-9._~+/=-]{20,})", _is_random),
    _Rule("authorization header", ("token",), r"(?i)\bauthorization: token ([a-z0-9._~+/=-]{20,})", _is_random),
    _Rule("assigned secret", NAME_CLUES, ASSIGNMENT + _VALUE, _is_random),
    _Rule("secret in a command", NAME_CLUES, OPTION + _VALUE, _is_random),
    _Rule("secret in a command", ("curl",), CURL_LOGIN, _is_random),
    _Rule("secret in a command", ("mysql", "sshpass"), MYSQL_LOGIN, _is_random),
    _Rule("secret in a command", ("identified",), SQL_LOGIN, _is_random),
)
_CLUES = tuple((clue, rule) for rule in _RULES for clue in rule.clues)
CLUE_WORDS = tuple(dict.fromkeys(clue.split()[-1] for clue, _ in _CLUES))
"""A text with none of these, in any letter case, holds no secret that gitkb would find."""


def _spans(text: str) -> list[tuple[int, int, str]]:
    """Finds where the secrets are, in order and without overlaps."""
    lower = text.lower()
    rules = [rule for clue, rule in _CLUES if clue in lower]
    if not rules:
        return []
    found = []
    for rule in dict.fromkeys(rules):
        for match in re.finditer(rule.pattern, text):
            judged = match[match.lastindex or 0].replace("\\", "")  # A page escapes its `***`.
            if rule.is_real(judged):
                found.append((*match.span(match.re.groups), rule.kind))
    spans: list[tuple[int, int, str]] = []
    for start, end, kind in sorted(found, key=lambda span: span[0]):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]), spans[-1][2])
        else:
            spans.append((start, end, kind))
    return spans
