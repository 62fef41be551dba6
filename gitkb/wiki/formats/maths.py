"""Writes a MathML formula as TeX."""

from lxml.html import HtmlElement

_LAYOUTS = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{}_{{{}}}",
    "msup": "{}^{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "mover": "{}^{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}
_BRACKETS = {"msqrt": r"\sqrt{{{}}}", "mfenced": "({})", "mtable": r"\begin{{matrix}}{}\end{{matrix}}"}
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")


def tex(math: HtmlElement) -> str:
    """Prefers the author's own TeX, which most generators keep in the page."""
    source = math.xpath("string(.//annotation[contains(@encoding, 'tex')])") or math.get("alttext")
    return " ".join((source or _spelt_out(math)).translate(_INVISIBLE_OPERATORS).split())


def _spelt_out(element: HtmlElement) -> str:
    parts = [_spelt_out(child) for child in element if not child.tag.startswith("annotation")]
    if element.tag in _LAYOUTS:
        return _LAYOUTS[element.tag].format(*parts, "", "", "")
    text = (element.text or "").strip() + _SEPARATORS.get(element.tag, "").join(parts)
    if element.tag == "mtext":
        return rf"\text{{ {text} }}"
    return _BRACKETS.get(element.tag, "{}").format(text)
