"""Reads what a Japanese sentence says that it reverts. The verb comes last there, after what is reverted."""

import re

_HASH = r"(?<![0-9A-Za-z#])[0-9a-f]{7,64}(?![0-9A-Za-z])"
_CITED = rf"(?:コミット ?)?`?{_HASH}`?(?: ?[(（「][^()（）「」]{{1,200}}[)）」])?"
# The verb must end its clause, which rules out `取り消さない` (does not) and `取り消す予定` (plans to).
_IS_REVERTED = (
    r" ?(?:の(?:変更|コミット|修正|対応))? ?[をの] ?(?:一旦|いったん|一度)?"
    r"(?:(?:取り消|(?:元に|差し|切り|巻き)?戻)(?:しました|します|した|し|す)"
    r"|(?:リバート|ロールバック|(?i:revert))(?: ?(?:しました|します|した|する))?)"
    r"(?:$|[ 。.:：(（]|、(?<=し、))"
)
_BY_HASH = rf"({_CITED}(?: ?(?:[と、,]|および) ?{_CITED}){{0,50}}){_IS_REVERTED}"
_BY_SUBJECT = rf"(?:[!-~]{{1,40}} )?[「\"](.+)[」\"]{_IS_REVERTED}"


def reverted_hashes(line: str) -> list[str]:
    """Gives the hashes in a sentence such as `1a2b3c4 を取り消しました`."""
    if line.isascii():
        return []
    cited = " ".join(re.findall(_BY_HASH, line))
    return re.findall(_HASH, re.sub("[(（「].*?[)）」]", " ", cited))


def reverted_subject(subject: str) -> str:
    """Gives `X` for the subject `「X」を取り消し`, and nothing for any other."""
    quoted = None if subject.isascii() else re.match(_BY_SUBJECT, subject)
    return quoted[1] if quoted else ""
