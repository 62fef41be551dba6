"""Tells whether two similar texts disagree. No similarity score can: "use WAL" and "do not use WAL" score 100."""

import re
from functools import cache, lru_cache

from gitkb.text.statements import Statement, read_statement
from gitkb.text.tokens import normalize, stem

# Each entry holds two sides; any word of one is the opposite of any word of the other.
_OPPOSITES = """
    enable,allow,permit,accept/disable,block,deny,forbid,reject,refuse,prohibit  include/exclude,omit,skip,ignore
    add,insert,create,keep,retain,preserve/remove,delete,drop,discard,strip  true/false  yes/no  before/after
    first/last  start,begin/stop,end  open/close  increase,raise/decrease,reduce,lower  more/less,fewer  up/down
    min,minimum/max,maximum  high,higher/low,lower  large,larger,big/small,smaller  long,longer/short,shorter
    fast,faster/slow,slower  early,earlier/late,later  old,older,oldest/new,newer,newest  above,over/below,under
    inner,internal/outer,external  public/private  local/remote,global  eager,eagerly/lazy,lazily  left/right
    explicit,explicitly/implicit,implicitly  ascending,asc/descending,desc  require,mandatory/optional
    absolute/relative  static/dynamic  stateful/stateless  optimistic/pessimistic  upper,uppercase/lower,lowercase
    parallel,concurrently/sequential,sequentially,serial,serially  shallow/deep  show/hide  push/pull  read/write
    import/export  input/output  inbound,incoming/outbound,outgoing  upload/download  upgrade/downgrade
    encrypt/decrypt  encode/decode  attach/detach  commit/rollback  success,succeed,pass/failure,fail  hard/soft
    manual,manually/automatic,automatically  same,share/different,separate  whitelist,allowlist/blacklist,denylist
    sync,synchronous,synchronously/async,asynchronous,asynchronously  valid/invalid  secure/insecure  allow/disallow
    mutable/immutable  sensitive/insensitive  active/inactive  activate/deactivate  correct/incorrect  trust/distrust
    compatible/incompatible  consistent/inconsistent  possible/impossible  direct,directly/indirect,indirectly
    serialize/deserialize  compress/decompress  normalize/denormalize  connect/disconnect  inclusive/exclusive
    good,safe,fine,recommended/bad,dangerous,harmful,discouraged,deprecated  most/least  acquire/release
    <,<=/>,>=  ==/!=  &&/||
    有効,許可/無効,拒否  前,先/後  最初/最後  先頭/末尾  最大/最小  上限/下限  以上/以下,未満  増/減  追加/削除
    開始/停止,終了  成功/失敗  昇順/降順  含/除外,除  内部,内側/外部,外側  自動/手動  必須/任意  取得/解放
    並列/直列,逐次  静的/動的  明示/暗黙  暗号/復号  高/低  長/短  大/小  多/少  新/古  開/閉  読/書  オン/オフ
"""
_OPPOSING_PREFIXES = ("un", "non", "非", "不", "無", "未")
# One of these turns advice round when it is all that two texts differ in.
_REFUSALS = frozenset(map(stem, "skip disable bypass omit ignore forbid ban drop remove stop non".split()))
# Two terms that trade places around one of these reverse the advice.
_PIVOTS = frozenset(stem(word) for word in "than over before after then to from から より まで".split())
_SETTING = r"(?<![\w.-])([\w.-]{1,80}) ?= ?[\"'`]?([\w-]+(?:\.[\w-]+)*)"
_QUANTITY = (
    r"(?<![\d.])(\d{1,12}) ?"
    r"(?:(ms|[kmg]i?b|ミリ秒|秒|分|時間|日)|([smhd])(?:ec(?:ond)?|in(?:ute)?|our|ay)?s?)(?![a-z])"
)
_SHARE = r"\b(?:(all|every|each)|(some|one)) (?:of )?(?:the )?([a-z]+)"
_SWITCH = r"\b(?:turn|turned|switch|switched|keep|leave|is|be|set)\b[^,;.]{0,60}?\b(on|off)\b"


def contradicts(a: str, b: str) -> bool:
    """Whether two texts on one subject differ in a negation, a number, a setting, an opposite or their terms' order."""
    first, second = read_statement(a), read_statement(b)
    return (
        _denies(first, second)
        or _denies(second, first)
        or _refuses(first, second)
        or (_has_opposite(first, second) and not _is_mirrored(first, second) and not _is_mirrored(second, first))
        or _is_reversed(first, second)
        or _values_differ(a, b)
    )


def _denies(one: Statement, other: Statement) -> bool:
    """Whether most of something that `one` denies is what `other` affirms."""
    affirmed = other.terms - other.denied
    for denial in one.denials:
        extra = affirmed - one.terms
        if extra & _REFUSALS or any(extra & _opposites_of(term) for term in denial - other.terms):
            continue  # "do not enable it" agrees with "disable it"
        if 2 * len(denial & affirmed) > len(denial) or (not other.denials and one.terms == other.terms):
            return True
        # In "retry GET, do not retry POST", the denial is about POST.
        if denial <= other.terms and (point := {t for t in denial if one.sequence.count(t) == 1}) and point <= affirmed:
            return True
    return False


def _refuses(one: Statement, other: Statement) -> bool:
    """Whether one text is the other with a word such as "skip" put in."""
    extra = one.terms ^ other.terms
    return len(extra) == 1 and extra <= _REFUSALS and len(one.denials) == len(other.denials)


def _is_mirrored(one: Statement, other: Statement) -> bool:
    """Whether these are "A before B" and "B after A", which agree."""
    before, after = stem("before"), stem("after")
    if one.terms ^ other.terms != {before, after} or before not in one.terms:
        return False
    earlier, later = one.sequence[: one.sequence.index(before)], other.sequence[: other.sequence.index(after)]
    return bool(earlier and later) and set(earlier).isdisjoint(later)


def _has_opposite(one: Statement, other: Statement) -> bool:
    theirs = other.terms - one.terms
    return any(
        (term in one.denied) == (opposite in other.denied)
        for term in one.terms - other.terms
        for opposite in _opposites_of(term) & theirs
    ) or _has_opposite_compound(one, other)


def _has_opposite_compound(one: Statement, other: Statement) -> bool:
    """Japanese has no spaces to set the opposite apart: 確定前 and 確定後."""
    theirs = other.terms - one.terms
    return any(
        term.replace(part, opposite) in theirs
        for term in one.terms - other.terms
        if not term.isascii()
        for part in {term[:1], term[:2], term[-2:], term[-1:]}
        for opposite in _opposite_table().get(part, ())
    )


@lru_cache(maxsize=1 << 14)
def _opposites_of(term: str) -> set[str]:
    found = set(_opposite_table().get(term, ()))
    for prefix in _OPPOSING_PREFIXES:
        found.add(term.removeprefix(prefix) if term.startswith(prefix) else prefix + term)
    return found


@cache
def _opposite_table() -> dict[str, set[str]]:
    table: dict[str, set[str]] = {}
    for entry in _OPPOSITES.split():
        left, right = ({stem(word) for word in side.split(",")} for side in entry.split("/"))
        for side, facing in ((left, right), (right, left)):
            for word in side:
                table.setdefault(word, set()).update(facing)
    return table


def _is_reversed(one: Statement, other: Statement) -> bool:
    """Whether two terms trade places around a third. Moving a phrase to the front of a sentence never does that."""
    same_terms = one.terms == other.terms
    if one.terms ^ other.terms in ({"from"}, {"から"}) and _turns_round(one, other):
        return True
    if not same_terms and _PIVOTS.isdisjoint(one.sequence):
        return False
    ours, theirs = _single_places(one), _single_places(other)
    shared = [term for term in ours if term in theirs]
    places = [theirs[term] for term in shared]
    latest, swapped = -1, False
    for index, term in enumerate(shared):
        if term in _PIVOTS or (same_terms and term not in ("and", "or", "と")):
            swapped = swapped or latest > places[index] > min(places[index:])
        latest = max(latest, places[index])
    # "A calls B" is "B is called by A".
    return swapped != (same_terms and one.passive != other.passive)


def _turns_round(one: Statement, other: Statement) -> bool:
    """Whether one says "to" in the very place where the other says "from"."""
    differing = [{ours, theirs} for ours, theirs in zip(one.sequence, other.sequence, strict=False) if ours != theirs]
    return differing in ([{"to", "from"}], [{"に", "から"}], [{"へ", "から"}])


def _single_places(statement: Statement) -> dict[str, int]:
    """The place of each term or link that occurs once."""
    places: dict[str, int | None] = {}
    for place, term in enumerate(statement.sequence[:200]):
        places[term] = None if term in places else place
    return {term: place for term, place in places.items() if place is not None}


def _values_differ(a: str, b: str) -> bool:
    (our_numbers, ours), (their_numbers, theirs) = _values(a), _values(b)
    if our_numbers - their_numbers and their_numbers - our_numbers:
        return True
    return any(ours.get(name, value) != value for name, value in theirs.items())


@lru_cache(maxsize=1 << 12)
def _values(text: str) -> tuple[set[str], dict[str, str]]:
    """The numbers in a text, and its settings."""
    numbers = set(re.findall(r"-?\d+(?:\.\d+)*", " ".join(read_statement(text).terms)))
    plain = normalize(text).lower()
    return numbers | {"1"} if re.search(r"\b(?:one|once|single)\b", plain) else numbers, _settings(plain)


def _settings(text: str) -> dict[str, str]:
    """What the text assigns: `lazy=joined`, the unit of a number, all or some of a thing, on or off."""
    settings = dict(re.findall(_SETTING, text, re.ASCII)) if "=" in text else {}
    settings |= {number: unit or initial for number, unit, initial in re.findall(_QUANTITY, text)}
    settings |= {f"share of {stem(noun)}": part or "all" for _, part, noun in re.findall(_SHARE, text)}
    if switch := re.search(_SWITCH, text):
        settings["on or off"] = switch[1]
    return settings
