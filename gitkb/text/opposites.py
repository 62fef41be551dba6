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
_SYMMETRIC_LINKS = ("and", "or", "と")
_SETTING = r"(?<![\w.-])([\w.-]{1,80}) ?= ?[\"'`]?([\w-]+(?:\.[\w-]+)*)"
_QUANTITY = (
    r"(?<![\d.])(\d{1,12}) ?"
    r"(?:(ms|[kmg]i?b|ミリ秒|秒|分|時間|日)|([smhd])(?:ec(?:ond)?|in(?:ute)?|our|ay)?s?)(?![a-z])"
)
_ALL_OR_SOME = r"\b(?:(all|every|each)|(some|one)) (?:of )?(?:the )?([a-z]+)"
_ON_OR_OFF = r"\b(?:turn|turned|switch|switched|keep|leave|is|be|set)\b[^,;.]{0,60}?\b(on|off)\b"


def contradicts(a: str, b: str) -> bool:
    """Tells whether two texts on one subject differ in a negation, a number, a setting, an opposite or order."""
    first, second = read_statement(a), read_statement(b)
    return (
        _denies(first, second)
        or _denies(second, first)
        or _differs_by_a_refusal(first, second)
        or _uses_opposite_words(first, second)
        or _is_reversed(first, second)
        or _values_differ(a, b)
    )


def _denies(one: Statement, other: Statement) -> bool:
    """Tells whether most of something that `one` denies is what `other` affirms."""
    if not one.denials:
        return False
    affirmed = other.terms - other.denied
    only_other_affirms = affirmed - one.terms
    # "Do not enable it" agrees with "skip it" and with "disable it".
    if only_other_affirms & _REFUSALS:
        return False
    differs_only_in_denial = not other.denials and one.terms == other.terms
    for denial in one.denials:
        if any(only_other_affirms & _opposites_of(term) for term in denial - other.terms):
            continue
        is_mostly_affirmed = 2 * len(denial & affirmed) > len(denial)
        if is_mostly_affirmed or differs_only_in_denial:
            return True
        if denial <= other.terms:
            # In "retry GET, do not retry POST", the denial is about POST.
            only_in_denial = {term for term in denial if one.sequence.count(term) == 1}
            if only_in_denial and only_in_denial <= affirmed:
                return True
    return False


def _differs_by_a_refusal(one: Statement, other: Statement) -> bool:
    """Tells whether one text is the other with a word such as "skip" put in."""
    extra = one.terms ^ other.terms
    return len(extra) == 1 and extra <= _REFUSALS and len(one.denials) == len(other.denials)


def _uses_opposite_words(one: Statement, other: Statement) -> bool:
    if not _has_opposite(one, other) and not _has_opposite_compound(one, other):
        return False
    return not _is_mirrored(one, other) and not _is_mirrored(other, one)


def _is_mirrored(one: Statement, other: Statement) -> bool:
    """Tells whether these are "A before B" and "B after A", which agree."""
    before, after = stem("before"), stem("after")
    if one.terms ^ other.terms != {before, after} or before not in one.terms:
        return False
    earlier = one.sequence[: one.sequence.index(before)]
    later = other.sequence[: other.sequence.index(after)]
    return bool(earlier and later) and set(earlier).isdisjoint(later)


def _has_opposite(one: Statement, other: Statement) -> bool:
    """Tells whether the texts hold a word and its opposite, both affirmed or both denied."""
    only_theirs = other.terms - one.terms
    for term in one.terms - other.terms:
        for opposite in _opposites_of(term) & only_theirs:
            if (term in one.denied) == (opposite in other.denied):
                return True
    return False


def _has_opposite_compound(one: Statement, other: Statement) -> bool:
    """Japanese has no spaces to set the opposite apart: 確定前 and 確定後."""
    only_theirs = other.terms - one.terms
    for term in one.terms - other.terms:
        if term.isascii():
            continue
        for affix in {term[:1], term[:2], term[-2:], term[-1:]}:
            for opposite in _opposite_table().get(affix, ()):
                if term.replace(affix, opposite) in only_theirs:
                    return True
    return False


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
    """Tells whether two terms trade places around a third. Moving a phrase to the front never does that."""
    same_terms = one.terms == other.terms
    if one.terms ^ other.terms in ({"from"}, {"から"}) and _swaps_to_and_from(one, other):
        return True
    if not same_terms and _PIVOTS.isdisjoint(one.sequence):
        return False
    swapped = _terms_trade_places(one, other, same_terms)
    # "A calls B" is "B is called by A".
    voice_differs = same_terms and one.passive != other.passive
    return swapped != voice_differs


def _terms_trade_places(one: Statement, other: Statement, same_terms: bool) -> bool:
    their_place_of = _places_of_unique_terms(other)
    shared = [term for term in _places_of_unique_terms(one) if term in their_place_of]
    their_places = [their_place_of[term] for term in shared]
    furthest_so_far = -1
    for index, term in enumerate(shared):
        place = their_places[index]
        is_pivot = term in _PIVOTS or (same_terms and term not in _SYMMETRIC_LINKS)
        # In the other text, an earlier term comes after this one and a later term comes before it.
        if is_pivot and furthest_so_far > place > min(their_places[index:]):
            return True
        furthest_so_far = max(furthest_so_far, place)
    return False


def _swaps_to_and_from(one: Statement, other: Statement) -> bool:
    """Tells whether one says "to" in the very place where the other says "from"."""
    differing = [{ours, theirs} for ours, theirs in zip(one.sequence, other.sequence, strict=False) if ours != theirs]
    return differing in ([{"to", "from"}], [{"に", "から"}], [{"へ", "から"}])


def _places_of_unique_terms(statement: Statement) -> dict[str, int]:
    """Gives the place of each term or link that occurs once."""
    places: dict[str, int | None] = {}
    for place, term in enumerate(statement.sequence[:200]):
        places[term] = None if term in places else place
    return {term: place for term, place in places.items() if place is not None}


def _values_differ(a: str, b: str) -> bool:
    our_numbers, our_settings = _numbers_and_settings(a)
    their_numbers, their_settings = _numbers_and_settings(b)
    if our_numbers - their_numbers and their_numbers - our_numbers:
        return True
    return any(our_settings.get(name, value) != value for name, value in their_settings.items())


@lru_cache(maxsize=1 << 12)
def _numbers_and_settings(text: str) -> tuple[set[str], dict[str, str]]:
    numbers = set(re.findall(r"-?\d+(?:\.\d+)*", " ".join(read_statement(text).terms)))
    plain = normalize(text).lower()
    if re.search(r"\b(?:one|once|single)\b", plain):
        numbers.add("1")
    return numbers, _settings(plain)


def _settings(text: str) -> dict[str, str]:
    """Gives what the text assigns: `lazy=joined`, the unit of a number, all or some of a thing, on or off."""
    settings: dict[str, str] = {}
    if "=" in text:
        settings.update(re.findall(_SETTING, text, re.ASCII))
    for number, unit, unit_initial in re.findall(_QUANTITY, text):
        settings[number] = unit or unit_initial
    for _, part, noun in re.findall(_ALL_OR_SOME, text):
        settings[f"share of {stem(noun)}"] = part or "all"
    switch = re.search(_ON_OR_OFF, text)
    if switch:
        settings["on or off"] = switch[1]
    return settings
