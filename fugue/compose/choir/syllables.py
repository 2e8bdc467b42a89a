"""Dividing words into syllables by their spelling. A hymn may sing a word in several ways, so each gets a few."""

import re
from collections.abc import Iterator

VOWELS = "aeiouyäöüáàâéèêëíìîïóòôúùûæœåø"
ENGLISH = {"the", "and", "of", "to", "thy", "thee", "my", "our", "is", "we", "with", "you", "i", "he", "his", "all"}
ONSETS = r"(?:th|ch|sh|ph|wh|[bcfgp]l|[bcdfgpt]r|thr|str|qu|[^'’])"  # What may begin a syllable.
# In English: an e that is not sounded, and two vowels that are sounded apart.
SILENT = re.compile(
    r"^[eo](?=['’]e)|(?<=[^aeiouy])(?<![bcdfgkpstz]l)e$|(?<=[gq])ue(?=s?$)"
    r"|(?<![cgsxzaeiouy])(?<![cs]h)(?<![bcdfgkpstz]l)e(?=['’]?s$)"
    r"|(?<![dtaeiouy])(?<![bcdfgkpstz][lr])e(?=d$)|(?<=[aeiouy][^aeiouy])e(?=(?:ly|less|ness|ful|ment|ty)$)"
    r"|(?:(?<=^som)|(?<=^ther)|(?<=^wher)|(?<=^hom)|(?<=^lif)|(?<=^for)(?!e[sv]))e(?=[^aeiouy].)"
)
APART = re.compile(
    r"(?<![cgstvx])(?<!un)i(?=[aou])(?!age)|(?<=[aeiouy])(?=ing$)|(?<![ct])i(?=et|en[tc]|est$)"
    r"|(?<=cr)e(?=at[eio])|a(?=el)|(?<![qg])u(?=a|el|in)"
)
FOREIGN_APART = re.compile(r"i(?=[aou])|e(?=[ao])|u(?=[ao])")


def is_english(text: str) -> bool:
    return not ENGLISH.isdisjoint(re.findall(r"\w+", text.lower())) or (text.isascii() and len(text.split()) < 6)


def divisions(word: str, english: bool) -> Iterator[tuple[list[str], float]]:
    """Its syllables, and how unlikely it is to be sung so. Hyphens in the word decide."""
    if len(typed := [part for part in word.split("-") if part]) > 1 or word.endswith("-"):
        yield typed or [word], 0
        yield [syllable for part in typed for syllable in _divided(part, english)] or [word], 3
        return
    usual = _divided(word, english)
    yield usual, 0
    if (full := _divided(word, False)) != usual and len(full) > len(usual):
        yield full, 1.5 if re.search(r"ed\W*$", word) else 4
    for index in range(len(usual) - 1):
        joint = f"{usual[index][-1:]}-{usual[index + 1]}".lower()
        yield [*usual[:index], usual[index] + usual[index + 1], *usual[index + 2 :]], 1 if _may_elide(joint) else 5


def _may_elide(joint: str) -> bool:
    return bool(re.match(r".-v?en|.-w?er|i-[aeo]|.-ri?t|.-rit|[eo]-r[yi]", joint))


def _divided(word: str, english: bool) -> list[str]:
    found = re.search(r"[^\W\d_].*[^\W\d_]|[^\W\d_]", word)
    if not found or len(letters := found[0].lower()) != len(found[0]):
        return [word]
    nuclei = _nuclei(letters, english)
    cuts = [found.start() + _cut(letters, end, start) for (_, end), (start, _) in zip(nuclei, nuclei[1:], strict=False)]
    return [word[start:end] for start, end in zip([0, *cuts], [*cuts, len(word)], strict=True)]


def _nuclei(letters: str, english: bool) -> list[tuple[int, int]]:
    """Where each syllable's vowels begin and end."""
    masked = re.sub(rf"(?<=q)u|^y(?=[{VOWELS}])|(?<=[aeo])y(?=[aeo][^ds])", "j", letters)
    if english:
        masked = SILENT.sub(lambda silent: "h" * len(silent[0]), masked)
    apart = {found.end() for found in (APART if english else FOREIGN_APART).finditer(letters)}
    spans: list[tuple[int, int]] = []
    for index, letter in enumerate(masked):
        if letter in VOWELS and spans and spans[-1][1] == index and index not in apart:
            spans[-1] = spans[-1][0], index + 1
        elif letter in VOWELS:
            spans.append((index, index + 1))
    return spans


def _cut(letters: str, end: int, start: int) -> int:
    """Between two vowels, the later takes what can begin a syllable; but an English ending stands alone."""
    between, rest = letters[end:start], letters[start:]
    if len(between) > 1 and between[-1] == between[-2]:
        return start if rest in ("ing", "ed") and between[-1] in "ls" else start - 1
    if re.search(r"[^aeiouyl]l$", between) and rest.rstrip("sd") == "e":
        return start - 2
    if (
        rest in ("ing", "eth", "est", "ed")
        or re.search(r"(x|ck|w|y|gh)$", between)
        or (between, rest[:2]) == ("v", "er")
    ):
        return start
    onset = re.search(rf"{ONSETS}$", between)
    return end + onset.start() if onset else start
