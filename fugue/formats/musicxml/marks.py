"""What stands by the notes in MusicXML: syllables, chord symbols, figures, numerals and words."""

import re
from fractions import Fraction
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element

from fugue.formats import limits
from fugue.formats.spelling import SEMITONES
from fugue.formats.symbols import FIGURE, QUALITIES
from fugue.formats.text import one_line
from fugue.score import ChordSymbol, Syllable

SIGNS = {"sharp": "#", "flat": "b", "natural": "n", "double-sharp": "##", "sharp-sharp": "##", "flat-flat": "bb"}
SIGN_NAMES = {sign: name for name, sign in reversed(SIGNS.items())}
STROKES = {"slash", "backslash", "back-slash", "cross", "plus", "vertical"}
OTHER_SPELLINGS = {"min": "m", "M7": "maj7", "Maj7": "maj7", "-": "m", "o": "dim", "°": "dim", "+": "aug", "ø": "m7b5"}
FONTS = {
    "label": 'font-weight="bold"',
    "aside": 'font-style="italic" font-size="8"',
    "direction": 'font-style="italic" font-weight="bold" halign="center"',
}
_DEGREE = (
    '<degree print-object="no"><degree-value>{}</degree-value><degree-alter>{}</degree-alter>'
    "<degree-type>{}</degree-type></degree>"
)


def text(words: str) -> str:
    return escape(one_line(words))


def read_words(lyrics: list[Element]) -> tuple[Syllable, ...]:
    found: dict[int, Syllable] = {}
    for lyric in lyrics:
        words, hyphen, held, verse = "", False, False, _verse(lyric.get("number", ""))
        for each in lyric:
            if each.tag == "text":
                words += each.text or ""
            elif each.tag == "syllabic":
                hyphen = each.text in ("begin", "middle")
            else:
                words, held = words + " " * (each.tag == "elision"), held or each.tag == "extend"
        while verse in found:
            verse += 1
        if words := one_line(words):
            limits.check_words(verse, words)
            found[verse] = Syllable(words, verse, hyphen, held and not hyphen)
    return tuple(map(found.__getitem__, sorted(found)))


def write_syllable(syllable: Syllable, is_within_word: bool) -> str:
    kind = (("single", "begin"), ("end", "middle"))[is_within_word][syllable.hyphen]
    words = f"<syllabic>{kind}</syllabic><text>{text(syllable.text)}</text>{'<extend/>' * syllable.held}"
    return f'<lyric number="{syllable.verse}">{words}</lyric>'


def read_chord(harmony: Element, start: Fraction, is_ours: bool) -> ChordSymbol | None:
    """None for a Roman numeral. Our own files keep the quality as the user wrote it."""

    def name(part: str) -> str:
        element = harmony.find(part)
        if element is None or (step := element.findtext(f"{part}-step", "").strip()) not in SEMITONES:
            return ""
        return step + _sign(element.findtext(f"{part}-alter", "").strip())

    kind = harmony.findtext("kind", "").strip()
    if harmony.find("function") is not None or harmony.find("numeral") is not None:
        return None
    if kind == "none":
        return ChordSymbol(start, "")
    shown = next((each.get("text", "") for each in harmony.iter("kind")), "")
    quality = shown if is_ours else QUALITIES.get(kind, shown) + "".join(map(_degree, harmony.iter("degree")))
    return ChordSymbol(start, root, one_line(quality)[:40], name("bass")) if (root := name("root")) else None


def write_chord(chord: ChordSymbol, details: str) -> str:
    def note(part: str, name: str) -> str:
        alter = name.count("#") - name.count("b")
        sign = f"<{part}-alter>{alter}</{part}-alter>" * bool(alter)
        return name and f"<{part}><{part}-step>{text(name[0])}</{part}-step>{sign}</{part}>"

    if not chord.root:
        root = '<root><root-step text="">C</root-step></root>'
        return f'<harmony>{root}<kind text="N.C.">none</kind>{details}</harmony>'
    kind, degrees = _kind(chord.quality)
    quality = f'<kind text="{text(chord.quality)}">{kind}</kind>'
    return f"<harmony>{note('root', chord.root)}{quality}{note('bass', chord.bass)}{degrees}{details}</harmony>"


def write_numeral(numeral: str, details: str, for_verovio: bool) -> str:
    """As words, which every program shows. Verovio spaces chords better, and passes their type on as a class."""
    if for_verovio:
        chord = f'<root><root-step text="">C</root-step></root><kind text="{text(numeral)}">none</kind>'
        return f'<harmony placement="below" type="numeral">{chord}{details}</harmony>'
    stacked = text(re.sub(r"(?<=\d)/(?=\d)", "", numeral))
    return write_direction(f'<words default-y="-105">{stacked}</words>', details, is_above=False)


def write_words(words: str, style: str, is_above: bool, details: str) -> str:
    return write_direction(f"<words {FONTS[style]}>{text(words)}</words>", details, is_above)


def write_direction(mark: str, details: str, is_above: bool = True) -> str:
    side = "above" if is_above else "below"
    return f'<direction placement="{side}"><direction-type>{mark}</direction-type>{details}</direction>'


def read_figures(element: Element) -> tuple[str, ...]:
    def figure(each: Element) -> str:
        prefix, number, suffix = (each.findtext(tag, "").strip() for tag in ("prefix", "figure-number", "suffix"))
        written = (SIGNS.get(prefix) or SIGNS.get(suffix, "")) + "".join(re.findall(r"\d", number)[:2])
        return written + "+" * bool({prefix, suffix} & STROKES) or "_" * (each.find("extend") is not None)

    stack = tuple(map(figure, element.findall("figure")[:9]))
    return tuple(filter(None, stack))


def write_figures(stack: tuple[str, ...], duration: int | None) -> str:
    def figure(each: str) -> str:
        if not (found := FIGURE.fullmatch(each)):
            return "<figure><extend/></figure>"
        prefix = found[1] and f"<prefix>{SIGN_NAMES[found[1]]}</prefix>"
        number = found[2] and f"<figure-number>{found[2]}</figure-number>"
        return f"<figure>{prefix}{number}{found[3] and '<suffix>plus</suffix>'}</figure>"

    length = f"<duration>{duration}</duration>" if duration else ""
    return f"<figured-bass>{''.join(map(figure, stack)) or '<figure/>'}{length}</figured-bass>"


@lru_cache(64)
def _verse(number: str) -> int:
    """From "2" or "part1verse2"."""
    found = re.search(r"(\d{1,3})\D*$", number)
    return max(int(found[1]), 1) if found else 1


def _kind(quality: str) -> tuple[str, str]:
    """MusicXML's name for the start of a quality, and elements for the degrees in the rest of it."""
    usual = re.sub("^(?:" + "|".join(map(re.escape, OTHER_SPELLINGS)) + ")", lambda m: OTHER_SPELLINGS[m[0]], quality)
    usual = re.sub(r"sus(?!\d)", "sus4", usual)
    kind = max((kind for kind in QUALITIES if usual.startswith(QUALITIES[kind])), key=lambda kind: len(QUALITIES[kind]))
    degrees = [
        (value, {"#": 1, "b": -1}.get(sign, 0), "alter" if value == "5" else "add")
        for sign, value in re.findall(r"(add|sus|[#b])(\d+)", usual.removeprefix(QUALITIES[kind]))
    ]
    return kind, "".join(_DEGREE.format(*degree) for degree in degrees)


@lru_cache(64)
def _sign(alter: str) -> str:
    sharps = max(-2, min(2, round(float(alter or 0))))
    return "#" * sharps + "b" * -sharps


def _degree(degree: Element) -> str:
    value, alter, kind = (degree.findtext(f"degree-{tag}", "").strip() for tag in ("value", "alter", "type"))
    return ("no" if kind == "subtract" else _sign(alter) or "add" * (kind == "add")) + value
