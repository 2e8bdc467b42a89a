"""Read MusicXML at sounding pitch."""

import zlib
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring
from xml.parsers.expat import errors
from zipfile import BadZipFile, ZipFile

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.musicxml.heading import own_names, part_names, read_heading
from fugue.formats.musicxml.part import Part
from fugue.formats.text import decode
from fugue.score import Score

ENDS_TOO_SOON = {errors.codes[errors.XML_ERROR_NO_ELEMENTS], errors.codes[errors.XML_ERROR_UNCLOSED_TOKEN]}


def read(data: bytes, repeats: bool = True) -> Score:
    root = _parse(_unpack(data) if data.startswith(b"PK") else data)
    parts, notation, names = _parts(root), read_heading(root), part_names(root)
    heads = sum(1 for _ in root.iter("pitch"))
    limits.check_notes(heads / 2 / limits.room(notation.is_ours))  # Tied notes take several heads.
    for number, part in enumerate(parts):
        Part(notation, number).read(part)
        notation.names[number] = names.get(part.get("id"), "")
    if notation.is_ours:
        notation.names = dict(enumerate(own_names(root)))
        notation.silent = [(voice, 0) for voice in notation.names]
    return notation.score(repeats)


def _unpack(data: bytes) -> bytes:
    def member(name: str) -> bytes:
        with archive.open(name) as file:
            unpacked = file.read(limits.MAX_UNPACKED_BYTES + 1)
        if len(unpacked) > limits.MAX_UNPACKED_BYTES:
            raise FugueError(f"the file unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES >> 20} MB")
        return unpacked

    try:
        with ZipFile(BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if name.endswith("xml") and "META-INF" not in name]
            if "META-INF/container.xml" in archive.namelist():
                names = [
                    each.get("full-path", "") for each in _parse(member("META-INF/container.xml")).iter("rootfile")
                ]
            if not names:
                raise FugueError("the archive holds no MusicXML")
            return member(names[0])
    except FugueError:
        raise
    except (BadZipFile, KeyError, ValueError, EOFError, OSError, RuntimeError, zlib.error) as error:
        raise FugueError("the compressed file is cut off or damaged") from error


def _parse(data: bytes) -> Element:
    text = decode(data).lstrip()
    if "<!ENTITY" in text:
        raise FugueError("the file defines XML entities, which MusicXML does not use")
    try:
        root = fromstring(text)
    except ParseError as error:
        is_cut = error.code in ENDS_TOO_SOON
        raise FugueError("the file is cut off" if is_cut else f"the file is not sound MusicXML ({error})") from error
    if root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root


def _parts(root: Element) -> list[Element]:
    if root.tag == "score-partwise":
        return root.findall("part")
    if root.tag != "score-timewise":
        raise FugueError(f"the file is XML, but not a MusicXML score: it starts with <{root.tag[:40]}>")
    parts: dict[str | None, Element] = {}
    for measure in root.iterfind("measure"):
        for part in measure.iterfind("part"):
            SubElement(
                parts.setdefault(part.get("id"), Element("part", part.attrib)), "measure", measure.attrib
            ).extend(part)
    return list(parts.values())
