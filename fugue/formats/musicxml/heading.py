"""What comes before the music in MusicXML: title, credits, verses printed below and the voices' names."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from xml.etree.ElementTree import Element

from fugue.formats.musicxml.marks import text
from fugue.formats.notation import CREDITS, Notation
from fugue.formats.staves import Part, has_words, is_choir
from fugue.formats.text import tidy_lines
from fugue.score import Score

SOFTWARE = "Fugue Studio"
ROLES = {"composer": "composer", "arranger": "composer", "lyricist": "lyricist", "poet": "lyricist"}
# A4, in tenths of a staff's space. Programs place a credit by where it stands on the page.
PAGE = (
    "<defaults><scaling><millimeters>7</millimeters><tenths>40</tenths></scaling>"
    '<page-layout><page-height>1697</page-height><page-width>1200</page-width><page-margins type="both">'
    + "".join(f"<{side}-margin>60</{side}-margin>" for side in ("left", "right", "top", "bottom"))
    + "</page-margins></page-layout></defaults>"
)
PLACES = {
    "title": 'default-x="600" default-y="1640" justify="center" valign="top" font-size="22"',
    "composer": 'default-x="1140" default-y="1540" justify="right" valign="bottom" font-size="9"',
    "lyricist": 'default-x="60" default-y="1540" justify="left" valign="bottom" font-size="9"',
    "verses": 'default-x="200" default-y="400" justify="left" valign="top" font-size="10"',
}
_PART = (
    '<score-part id="P{0}"><part-name{1}>{2}</part-name>'
    '<score-instrument id="I{0}"><instrument-name>{3}</instrument-name></score-instrument>'
    '<midi-instrument id="I{0}"><midi-channel>{0}</midi-channel><midi-program>{4}</midi-program></midi-instrument>'
    "</score-part>"
)


def read_heading(root: Element) -> Notation:
    notation = Notation(is_ours=root.findtext("identification/encoding/software") == SOFTWARE)
    for creator in root.iterfind("identification/creator"):
        if role := ROLES.get(creator.get("type", "composer").lower()):
            notation.credit(role, creator.text or "")
    for rights in root.iterfind("identification/rights"):
        notation.credit("rights", rights.text or "")
    notation.credits["title"] = root.findtext("work/work-title", "").strip() or root.findtext("movement-title", "")
    for kind, words in _credits(root):
        if kind in CREDITS and not notation.credits.get(kind, "").strip():
            notation.credits[kind] = words
        elif kind == "verses" or (not kind and re.match(r"\s*\d\d?[.)].*\n.", words)):
            notation.stanzas += re.split(r"\n\s*\n", words)
    return notation


def part_names(root: Element) -> dict[str | None, str]:
    return {part.get("id"): part.findtext("part-name", "") for part in root.iterfind("part-list/score-part")}


def own_names(root: Element) -> list[str]:
    """Of all voices, which the parts do not show where voices share a staff."""
    return [field.text or "" for field in root.iter("miscellaneous-field") if field.get("name") == "voice"]


def write_heading(score: Score) -> Iterator[str]:
    creators = (_element(f'creator type="{role}"', getattr(score, role)) for role in ("composer", "lyricist"))
    names = score.names if len(score.names) == len(score.voices) else [""] * len(score.voices)
    fields = "".join(f'<miscellaneous-field name="voice">{text(name)}</miscellaneous-field>' for name in names)
    yield f"<work><work-title>{text(score.title)}</work-title></work>"
    yield f"<identification>{''.join(creators)}{_element('rights', score.rights)}"
    yield f"<encoding><software>{SOFTWARE}</software></encoding>"
    yield f"<miscellaneous>{fields}</miscellaneous></identification>"
    if score.stanzas:  # Once there is one credit, programs print no title that is not one too.
        yield PAGE
        for kind, place in PLACES.items():
            stanzas = "\n\n".join(map(tidy_lines, score.stanzas))
            if words := escape(stanzas if kind == "verses" else tidy_lines(getattr(score, kind))):
                kind = f"<credit-type>{kind}</credit-type>"
                yield f'<credit page="1">{kind}<credit-words {place}>{words}</credit-words></credit>'


def write_parts(score: Score, parts: Sequence[Part]) -> str:
    """Music for one player needs no name before its staves."""
    is_sung = all(len(part.staves) == 1 for part in parts) and is_choir(score)
    is_solo = len(parts) == 1 and (len(parts[0].staves) > 1 or (len(score.voices) == 1 and not score.names))
    hidden, instrument = ' print-object="no"' * is_solo, ("Voice", 53) if is_sung else ("Organ", 20)
    names = (escape(tidy_lines(part.name)) for part in parts)
    listed = "".join(_PART.format(number, hidden, name, *instrument) for number, name in enumerate(names, 1))
    if len(parts) > 1 and len(parts[0].staves) == 1:
        bracket = '<part-group type="start"><group-symbol>bracket</group-symbol>'
        barlines = f"<group-barline>{'no' if has_words(score) else 'yes'}</group-barline>"
        listed = f'{bracket}{barlines}</part-group>{listed}<part-group type="stop"/>'
    return f"<part-list>{listed}</part-list>"


def _credits(root: Element) -> Iterator[tuple[str, str]]:
    """Each one's kind and text. Where no kind is given, the largest centred words are the title."""
    largest = 0.0, ""
    for credit in root.iterfind("credit"):
        kind, pieces = credit.findtext("credit-type", "").strip(), credit.findall("credit-words")
        words = "".join(piece.text or "" for piece in pieces)
        yield kind, words
        if pieces and not kind and "center" in (pieces[0].get("justify"), pieces[0].get("halign")):
            size = re.match(r"\d+", pieces[0].get("font-size", ""))
            largest = max(largest, (float(size[0]) if size else 0, words))
    yield "title", largest[1] if largest[0] >= 14 else ""


def _element(tag: str, words: str) -> str:
    return words and f"<{tag}>{escape(tidy_lines(words))}</{tag.split()[0]}>"
