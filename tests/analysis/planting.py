"""Plant faults in clean settings: move one note, and know by the textbook's definition what that has done.

The definitions are written on bare pitches, and share no code with the checker.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from fugue.analysis.faults import find_faults
from fugue.formats.typed import parse_melody
from fugue.score import Score, usual_names

TRIADS = [{0, 4, 7}, {0, 3, 7}, {0, 3, 6}]
SEVENTHS = [{0, 4, 7, 10}, {0, 3, 7, 10}, {0, 4, 7, 11}, {0, 3, 6, 10}, {0, 3, 6, 9}]
CLASHES, PERFECT = (1, 2, 10, 11), {7: "fifths", 0: "octaves"}
COMPASSES = [(60, 81), (53, 74), (48, 69), (40, 62)]


def abc(text, key="C", metre="4/4"):
    """Voices are parted by semicolons, and a plain letter is a crotchet."""
    lines = text.split(";")
    voices = (f"V:{name.split()[0]}\n{line}|]\n" for name, line in zip(usual_names(len(lines)), lines, strict=True))
    return parse_melody(f"X:1\nM:{metre}\nL:1/4\nK:{key}\n{''.join(voices)}")


CLEAN = {
    "chorale": [
        abc("e d c c|d d He2|e f e d|c B Hc2; G G G A|F G G2|G A G F|E D E2; C B, C C|C B, C2|C C C A,|G, G, G,2;"
            "C, G, E, F,|D, G, C,2|C, F,, C, F,,|G,, G,, C,2"),
        abc("A B c B|A A H^G2|A B c d|c B HA2; E E E E|E F E2|E E E F|E D C2; C B, A, ^G,|A, B, B,2|A, ^G, A, A,|"
            "A, ^G, A,2; A,, ^G,, A,, E,|C, D, E,2|C, B,, A,, D,|E, E, A,,2", "Am"),
        abc("G F E E|F A G2|G F E D|C4; E D C C|C C B,2|C D C B,|G,4; G, G, G, A,|A, F, D,2|G, A, G, F,|E,4;"
            "C, B,, C, A,,|F,, F,, G,,2|E,, F,, G,, G,,|C,4"),
        abc("B2 c|d2 c|B A G|HA3|B2 e|d c B|A2 A|HG3; G2 G|G2 G|G F E|F3|G2 G|G G G|G2 F|D3; D2 E|D2 E|D D B,|D3|"
            "D2 C|D E D|D2 C|B,3; G,2 E,|B,,2 C,|G,, D, E,|D,3|G,2 C,|B,, C, G,,|D,2 D,|G,,3", "G", "3/4"),
    ],
    "strict": [
        abc("c4|B4|G4|A4|c4|B4|d4|c4|B4|c4; C4|D4|E4|F4|E4|G4|F4|E4|D4|C4"),
        abc("G4|F4|G4|A4|c4|B4|A4|c4|B4|c4; C4|D4|E4|F4|E4|G4|F4|E4|D4|C4"),
        abc("c2 G2|F2 A2|G2 c2|A2 d2|c2 G2|A2 B2|c4; C4|D4|E4|F4|E4|D4|C4"),
        abc("c4|B4|c4|d4|B4|A4|c4|B4|c4; C4|D4|E4|F4|G4|F4|E4|D4|C4"),
        abc("c2 G2|B2 d2|c2 G2|A2 B2|c4; C4|D4|E4|D4|C4"),
        abc("z2 c2|B2 d2|B2 d2|c2 G2|A2 B2|c4; C4|D4|G4|E4|D4|C4"),
        abc("G4|F4|G4|A4|e4|c4|A4|B4|c4; C4|D4|E4|F4|G4|A4|F4|D4|C4"),
        abc("z2 G2|F2 A2|c2 G2|A2 B2|c2 G2|A2 B2|c4; C4|D4|E4|D4|E4|D4|C4"),
        abc("z2 c2|B2 A2|G2 c2|A2 d2|c2 e2|d2 B2|A2 d2|c2 G2|A2 B2|c4; C4|D4|E4|F4|E4|G4|F4|E4|D4|C4"),
        abc("z G A G|F G A B|c B A G|A B c d|e d c B|A c B A|G A B c|F G A B|c4; C4|D4|E4|F4|G4|F4|E4|D4|C4"),
        abc("z2 c2-|c2 B2-|B2 e2-|e2 d2-|d2 c2-|c2 B2|A2 d2-|d2 c2-|c2 B2|c4; C4|D4|E4|F4|E4|G4|F4|E4|D4|C4"),
        abc("z2 c2-|c B/A/ B2|c d e2-|e A d2-|d2 c2|B c d2-|d c B A|G2 c2-|c2 B2|c4; C4|D4|E4|F4|E4|G4|F4|E4|D4|C4"),
        abc("d4|f4|e4|d4|g4|f4|e4|d4; D4|D4|G4|B4|E4|A4|^c4|d4", "Ddor"),
        abc("e4|f4|g4|a4|g4|f4|e4|d4|c4; c4|A4|c4|c4|c4|A4|c4|B4|c4; C4|D4|E4|F4|E4|D4|C4|G4|C4"),
        abc("e4|f4|e4|e4|f4|d4|c4; c4|c4|c4|c4|d4|B4|c4; G4|A4|G4|A4|A4|G4|E4; C4|F,4|C4|A,4|D,4|G,4|C4"),
    ],
}  # fmt: skip


class Spot(NamedTuple):
    """Where a note is struck, with the strokes before and after. A chord is a note or None for each voice."""

    score: Score
    voice: int
    before: list
    now: list
    after: list
    time: object

    def pitches(self, chord):
        return [note.pitch for note in chord if note]

    def is_struck(self, chord):
        return all(chord) and len({note.start for note in chord}) == 1

    @property
    def bar(self):
        return self.score.bar_at(self.time)

    @property
    def follows(self):
        """It is not the first of a phrase."""
        return all(self.before) and not any(note.fermata for note in self.before)

    @property
    def is_plain(self):
        """A chord of its own, which lasts a beat."""
        lengths = {note.length for note in self.now} if self.is_struck(self.now) else {0}
        return len(lengths) == 1 and min(lengths) >= self.bar.metre.beat and self.time % self.bar.metre.beat == 0


def above(pitches, root):
    return {(pitch - root) % 12 for pitch in pitches}


def steps(old, new):
    """Between two notes as written."""
    letters = [round((note.pitch - note.alter) * 7 / 12 - 0.01) for note in (old, new)]
    return letters[1] - letters[0]


def of_motion(spot, rules):
    old, new, last = spot.before, spot.now, len(spot.now) - 1
    for a, b in combinations(range(last + 1), 2) if spot.follows and all(new) else ():
        up, low = new[a].pitch - old[a].pitch, new[b].pitch - old[b].pitch
        was, size = old[a].pitch - old[b].pitch, new[a].pitch - new[b].pitch
        if spot.voice not in (a, b) or not up % 12 or not low % 12 or min(was, size) < 0:
            continue
        is_similar, perfect, held = up * low > 0, PERFECT.get(size % 12), above(spot.pitches(old), 0)
        is_over_bass = b == last and min(spot.pitches(new)) == new[b].pitch and spot.is_plain and spot.is_struck(old)
        if perfect and (size - was) % 12 == 0 and (is_similar or not new[a].fermata):
            yield f"{'parallel' if is_similar else 'contrary'} {perfect}", (a, b)
        elif perfect and (a, b) == (0, last) and is_similar and abs(up) > 2:
            if not held >= above([new[a].pitch, new[b].pitch], 0):
                yield f"direct {perfect}", (a, b)
        elif (was % 12, size % 12, steps(old[b], old[a]) % 7) == (6, 7, 4) and is_similar and is_over_bass:
            if old[b].length >= 1:
                yield "unequal fifths", (a, b)
        elif rules == "chorale" and was % 12 in CLASHES and steps(old[a], new[a]) == steps(old[b], new[b]):
            yield from [("parallel dissonances", (a, b))] * (size % 12 in CLASHES)
        passes = new[b].pitch > old[a].pitch or new[a].pitch < old[b].pitch
        if b == a + 1 and passes and len(above(spot.pitches(old + new), 0)) > 3:
            yield "overlap", (a, b)


def of_relation(spot, rules):
    new = spot.now[spot.voice]
    classes = [pitch % 12 for pitch in spot.pitches(spot.before)]
    for other, old in enumerate(spot.before) if spot.follows and all(spot.now) else ():
        is_altered = steps(old, new) % 7 == 0 and abs(old.alter - new.alter) == 1 and classes.count(old.pitch % 12) == 1
        if is_altered and new.pitch % 12 not in classes and (spot.now[other].pitch - new.pitch) % 12:
            yield "false relation", (other, spot.voice)


def of_melody(spot, rules):
    if not spot.follows:
        return
    old, new, following = (chord[spot.voice] for chord in (spot.before, spot.now, spot.after))
    move, size, voices = new.pitch - old.pitch, abs(steps(old, new)), (spot.voice,)
    goes_on = following and following is not new and (following.pitch - new.pitch) * move > 0 and not new.fermata
    if (size, abs(move)) in ((1, 3), (3, 6), (4, 8)):
        yield "augmented interval", voices
    elif (size, abs(move)) in ((3, 4), (4, 6)) and (rules == "strict" or goes_on):
        yield "diminished interval", voices
    elif size == 6 and abs(move) > 9 or abs(move) > 12 and size > 7:
        yield "large leap", voices
    elif rules == "strict" and (size, abs(move)) == (0, 1):
        yield "chromatic step", voices
    elif rules == "strict" and size == 5 and move in (9, -9, -8):
        yield "leap of a sixth", voices
    elif (size, move) in ((5, 8), (7, 12), (7, -12)) and goes_on:
        yield "unrecovered leap", voices
    elif rules == "strict" and move == 0 and old.length == new.length and 1 <= new.length < 4:
        yield "repeated note", voices
    if rules == "strict" and new.length < 1 and abs(move) > 2:
        yield "rhythm", voices


def of_spacing(spot, rules):
    pitches, voice = spot.pitches(spot.now), spot.voice
    if len(pitches) < len(spot.now):
        return
    for a in {voice - 1, voice} & set(range(len(pitches) - 1)):
        gap, is_in_order = pitches[a] - pitches[a + 1], pitches == sorted(pitches, reverse=True)
        if gap < 0:
            yield "crossing", (a, a + 1)
        elif (
            spot.is_plain
            and is_in_order
            and (gap > 12 and a < 2 if rules == "chorale" else gap > 19 and len(pitches) == 2)
        ):
            yield "spacing", (a, a + 1)
        elif gap == 0 and len(pitches) == 2 and spot.is_struck(spot.now) and spot.follows and all(spot.after):
            yield "unison", (0, 1)
    if rules == "chorale" and not COMPASSES[voice][0] <= pitches[voice] <= COMPASSES[voice][1]:
        yield "range", (voice,)


def of_chords(spot, rules):
    if not spot.is_plain or len(spot.now) < 3:
        return
    pitches, voice, tonic = spot.pitches(spot.now), spot.voice, spot.score.key.tonic
    own, bass, last = pitches[voice], pitches[-1], len(pitches) - 1
    if bass != min(pitches):
        return
    same = tuple(other for other, pitch in enumerate(pitches) if (pitch - own) % 12 == 0)
    degrees, onward = above(pitches, tonic), spot.pitches(spot.after)
    goes_home = spot.is_struck(spot.after) and not spot.now[0].fermata and above(onward, tonic) in TRIADS[:2]
    if (own - tonic) % 12 == 11 and len(same) > 1 and {7, 11} <= degrees <= {7, 11, 2, 5} and goes_home:
        yield "doubled leading note", same
    if above(pitches, bass) == {0, 7} and spot.follows and all(spot.after) and (onward[-1] - bass) % 12:
        yield "missing third", (voice,)
    if rules == "strict":
        return
    old, following = spot.before[voice], spot.after[voice]
    if {0, 4, 10} <= above(pitches, own + 2) <= SEVENTHS[0]:
        if len(same) > 1:
            yield "doubled seventh", same
        elif goes_home and (own - tonic) % 12 == 5 and abs(following.pitch - own) > 2:
            yield "unresolved seventh", (voice,)
    leaps, falls = spot.follows and abs(own - old.pitch) > 2, following and own - following.pitch in (1, 2)
    if above(pitches, own + 2) == SEVENTHS[1] and leaps and falls:
        yield "unprepared seventh", (voice,)
    if (
        above(pitches, own - 4) == above(pitches, bass) == TRIADS[0]
        and same[1:]
        and leaps
        and (own - tonic) % 12 in (4, 9)
    ):
        yield "doubled third", same
    if above(pitches, bass) in ({0, 5, 9}, {0, 5, 8}) and spot.follows and all(spot.after):
        is_new = not above(spot.pitches(spot.before), 0) <= above(pitches, 0)
        if is_new and 2 < abs(onward[-1] - bass) < 12:
            yield "six-four", (last,)
    is_tonic = any(degrees <= triad for triad in TRIADS[:2]) and (bass - tonic) % 12 == 0
    was_dominant = spot.follows and {7, 11, 2} <= above(spot.pitches(spot.before), tonic) <= {7, 11, 2, 5}
    if voice == 0 and was_dominant and is_tonic and (old.pitch - tonic) % 12 == 11 and own != old.pitch + 1:
        yield "unresolved leading note", (0,)
    if not any(spot.after) and any(above(pitches, root) in TRIADS for root in pitches if (root - bass) % 12):
        yield "cadence", (last,)


def of_dissonance(spot, rules):
    """Any kind of dissonance will do, so long as it names the note."""
    if not all(spot.now):
        return
    voice, pitches = spot.voice, spot.pitches(spot.now)
    old, new, following = (chord[voice] for chord in (spot.before, spot.now, spot.after))
    leaps = old and following and min(abs(new.pitch - old.pitch), abs(new.pitch - following.pitch)) > 2
    others = pitches[:voice] + pitches[voice + 1 :]
    if rules == "chorale":
        is_chord = any(above(pitches, root) <= chord for root in range(12) for chord in SEVENTHS)
        was_triad = any(above(others, root) <= chord for root in others for chord in TRIADS[:2])
        if not is_chord and was_triad and above(others, new.pitch) & set(CLASHES):
            if spot.is_plain and not (old and old.pitch == new.pitch):
                yield "unprepared dissonance", (voice,)
            elif leaps and following is not new:
                yield "leaping dissonance", (voice,)
    elif len(pitches) == 2 and abs(pitches[0] - pitches[1]) % 12 in (*CLASHES, 5, 6):
        if spot.is_struck(spot.now):
            yield "unprepared dissonance", (0, 1)
        elif leaps and following is not new and new.length <= 2:
            yield "leaping dissonance", (0, 1)
        elif old and following and old.pitch == following.pitch and 0 < abs(old.pitch - new.pitch) <= 2 == new.length:
            yield "dissonant neighbour", (0, 1)
    elif above([max(new.pitch, min(pitches))], min(pitches)) & {*CLASHES, 5, 6} and spot.is_struck(spot.now):
        yield "unprepared dissonance", (voice,)


def of_species(spot, rules):
    if rules != "strict" or len(spot.now) != 2 or not all(spot.now):
        return
    upper, lower = spot.now
    size = upper.pitch - lower.pitch
    if not all(spot.before) and size % 12 in (3, 4, 8, 9):
        yield "opening", (0, 1)
    if not any(spot.after) and size % 12:
        yield "strict cadence", (0, 1)
    earlier = chord_at(spot.score, spot.time - 4)
    if (
        spot.before[0]
        and spot.before[0].start < lower.start < upper.start
        and size % 12 == 0
        and all(earlier)
        and (
            earlier[0] is spot.before[0]
            and (earlier[0].pitch - earlier[1].pitch) % 12 == 0 != (lower.pitch - earlier[1].pitch) % 12
        )
        and upper.pitch - earlier[0].pitch == lower.pitch - earlier[1].pitch
    ):
        yield "afterbeat octaves", (0, 1)
    if spot.is_struck(spot.now) and spot.is_struck(earlier) and size % 12 in PERFECT and spot.before != earlier:
        moves = {new.pitch - old.pitch for old, new in zip(earlier, spot.now, strict=True)}
        if len(moves) == 1 and min(moves) % 12 and spot.pitches(spot.before) != spot.pitches(earlier):
            yield f"accented {PERFECT[size % 12]}", (0, 1)
    held = upper
    if spot.voice == 1 and held.start < spot.time and size % 12 in (*CLASHES, 5, 6) and spot.after[0]:
        later = [note.pitch for note in spot.score.voices[0] if note.start > held.start][:4]
        if not {1, 2} & {held.pitch - pitch for pitch in later}:
            yield "unresolved dissonance", (0, 1)
        elif size in (1, 2, 13, 14) and (later[0] - lower.pitch) % 12 == 0 and held.pitch - later[0] in (1, 2):
            yield "poor suspension", (0, 1)
    run = [chord_at(spot.score, spot.time - back) for back in (12, 8, 4)] + [spot.now]
    if spot.time >= 16 and all(spot.after) and all(map(spot.is_struck, run)) and upper.length == 4:
        sizes, tune = {steps(low, high) for high, low in run}, [high.pitch for high, _ in run]
        if sizes in ({2}, {5}) and all(map(int.__ne__, tune, tune[1:])):
            yield "run of thirds or sixths", (0, 1)


def chord_at(score, time):
    return [next((note for note in voice if note.start <= time < note.end), None) for voice in score.voices]


def moved(note, key):
    """To the notes of the key within a tenth, and to those with one sharp or flat more."""
    places = range(key.signature - 2, key.signature + 7 + 2 * key.minor)
    pitches = [pitch for pitch in range(note.pitch - 16, note.pitch + 17) if pitch != note.pitch]
    return [note._replace(pitch=p, alter=(at + 1) // 7) for p in pitches for at in places if (7 * at - p) % 12 == 0]


def plantings(score, rules):
    """By kind: each score that one wrong note can make of this one, with the bar and the voices of its fault."""
    found, times = defaultdict(list), sorted({note.start for note in score.notes})
    chords = [[None] * len(score.voices), *(chord_at(score, time) for time in times), [None] * len(score.voices)]
    for time, before, now, after in zip(times, chords, chords[1:], chords[2:], strict=False):
        for voice, note in enumerate(now):
            for wrong in moved(note, score.key) if note and note.start == time else ():
                chord, later = ([wrong if each is note else each for each in own] for own in (now, after))
                spot = Spot(score, voice, before, chord, later, time)
                for define in of_motion, of_relation, of_melody, of_spacing, of_chords, of_dissonance, of_species:
                    for kind, voices in define(spot, rules):
                        found[kind].append((score, note, wrong, spot.bar.number, voices))
    return found


def planted(score, note, wrong):
    return replace(score, voices=tuple(tuple(wrong if n is note else n for n in line) for line in score.voices))


def is_marked(kind, rules, score, note, wrong, bar, voices):
    name = "dissonance" if kind.endswith("dissonance") else kind
    faults = find_faults(planted(score, note, wrong), rules=rules)
    return any(name in each.kind and each.bar == bar and set(voices) <= set(each.voices) for each in faults)


def marked_shares(scores, rules, count, random):
    """By kind: how many of so many planted faults are marked, and how many there were."""
    found = defaultdict(list)
    for score in scores:
        for kind, more in plantings(score, rules).items():
            found[kind] += more
    samples = {kind: random.sample(each, min(count, len(each))) for kind, each in sorted(found.items())}
    return {kind: [is_marked(kind, rules, *each) for each in sample] for kind, sample in samples.items()}
