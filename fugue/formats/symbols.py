"""Chord symbols and figures: reading them from text, and transposing them."""

import re
from bisect import bisect_right
from fractions import Fraction

from fugue.formats.spelling import spell
from fugue.score import LETTERS_BY_FIFTHS, ChordSymbol, Figures, Note, Score, place_name

QUALITY = r"(?:maj|Maj|min|dim|aug|sus|add|alt|omit|no|6/9|[mMo°øΔ^+\-#b\d(), ]){0,16}?"
CHORD = re.compile(rf"\(?([A-G](?:##?|bb?)?)({QUALITY})(?:/([A-Ga-g][#b]?))?")
FIGURE = re.compile(r"(##|bb|[#bn]?)(\d{0,2})(\+?)")
SIGNS = {"bb": -2, "b": -1, "n": 0, "#": 1, "##": 2}
QUALITIES = {  # By MusicXML's names.
    **{"major": "", "minor": "m", "augmented": "aug", "diminished": "dim", "power": "5"},
    **{"dominant": "7", "major-seventh": "maj7", "minor-seventh": "m7", "diminished-seventh": "dim7"},
    **{"augmented-seventh": "aug7", "half-diminished": "m7b5", "major-minor": "m(maj7)"},
    **{"major-sixth": "6", "minor-sixth": "m6", "suspended-second": "sus2", "suspended-fourth": "sus4"},
    **{"dominant-ninth": "9", "major-ninth": "maj9", "minor-ninth": "m9"},
    **{"dominant-11th": "11", "major-11th": "maj11", "minor-11th": "m11"},
    **{"dominant-13th": "13", "major-13th": "maj13", "minor-13th": "m13"},
}


def parse_chord(text: str, start: Fraction) -> ChordSymbol | None:
    """Such as Am, F#m7/A or N.C."""
    text = text.strip().replace("♯", "#").replace("♭", "b")
    if re.fullmatch(r"N\.?C\.?", text):
        return ChordSymbol(start, "")
    found = CHORD.fullmatch(text.removesuffix(")") if text.startswith("(") else text)
    return found and ChordSymbol(start, found[1], found[2].strip(), (found[3] or "").capitalize())


def parse_figures(text: str) -> tuple[str, ...] | None:
    """Such as "6", "6 4", "64", "7/#" or "6+"."""
    text = text.replace("♯", "#").replace("♭", "b").replace("♮", "n")
    stack = re.findall(r"[#bn]?(?:1[0-3]|[2-9])\+?|[#bn]", text)
    return tuple(stack) if stack and len(stack) <= 4 and "".join(stack) == re.sub(r"[\s/,]", "", text) else None


def parse_mark(text: str, start: Fraction) -> ChordSymbol | Figures | None:
    stack = parse_figures(text)
    return Figures(start, stack) if stack else parse_chord(text, start)


def place_of(name: str) -> int:
    """Of a name such as Bb, on the line of fifths."""
    return LETTERS_BY_FIFTHS.index(name[0]) - 1 + 7 * (name.count("#") - name.count("b"))


def chord_intervals(quality: str) -> tuple[list[int], list[int]]:
    """Above the root: those that make the chord what it is, and those that may be left out."""

    def has(pattern: str) -> bool:
        return bool(re.search(pattern, quality))

    is_diminished = has(r"dim|°|^o(?!m)")
    third = 2 if has("sus2") else 5 if has("sus") else 3 if is_diminished or has(r"^(m(?!aj)|-)|ø") else 4
    fifth = 6 if is_diminished or has("ø|[b-]5") else 8 if has(r"aug|^\+|\+$|[#+]5") else 7
    third = 7 if quality == "5" or has("(no|omit) ?3") else third
    added = [9] * has("6")
    if has(r"7|ø|Δ|\^") or (has("9|11|13") and not has("add|6")):
        added.append(11 if has(r"[Mm]aj|M|Δ|\^") else 9 if is_diminished else 10)
    for sign, number in re.findall(r"([#b]?)(13|11|9|(?<=add)[24])", quality):
        added.append({"2": 2, "9": 2, "4": 5, "11": 5, "13": 9}[number] + SIGNS.get(sign, 0))
    return ([0, third, *added], [7]) if fifth == 7 else ([0, third, fifth, *added], [])


def accompanied(score: Score) -> Score:
    """A lead sheet with its chords played in three voices under the tune, so that they can be analysed."""
    ends = [*(chord.start for chord in score.chords[1:]), score.end]
    voices: list[list[Note]] = [[], [], []]
    for chord, end in zip(score.chords, ends, strict=True):
        if chord.root and end > chord.start:
            root, bass = (7 * place_of(name) % 12 for name in (chord.root, chord.bass or chord.root))
            tones = [(root + interval) % 12 for part in chord_intervals(chord.quality) for interval in part]
            upper = [*(tone for tone in tones if tone != bass), bass, bass][:2]
            for voice, pitch in zip(voices, (48 + max(upper), 48 + min(upper), 36 + bass), strict=True):
                voice.append(Note(chord.start, end - chord.start, pitch))
    return score.with_voices([*score.voices, *voices])


def moved_chord(chord: ChordSymbol, fifths: int) -> ChordSymbol:
    def moved(name: str) -> str:
        place = place_of(name) + fifths
        return place_name(place - 12 * (place > 12) + 12 * (place < -8))  # No double sharps or flats.

    return chord._replace(root=chord.root and moved(chord.root), bass=chord.bass and moved(chord.bass))


def moved_figures(score: Score, fifths: int) -> tuple[Figures, ...]:
    """An accidental names a note, so that a sharp sixth may become a natural one."""
    if not score.figures or not score.voices[-1]:
        return score.figures
    starts, places = [note.start for note in score.voices[-1]], spell(score)[-1].tolist()

    def moved(figure: str, bass: int) -> str:
        found = FIGURE.fullmatch(figure)
        if not found or not found[1]:
            return figure
        letter = (bass + 1 + 2 * (int(found[2] or 3) - 1)) % 7  # A step is two fifths.
        alter = (letter + 7 * SIGNS[found[1]] + fifths) // 7
        return list(SIGNS)[min(max(alter, -2), 2) + 2] + found[2] + found[3]

    basses = (places[max(bisect_right(starts, each.start) - 1, 0)] for each in score.figures)
    return tuple(
        each._replace(stack=tuple(moved(figure, bass) for figure in each.stack))
        for each, bass in zip(score.figures, basses, strict=True)
    )
