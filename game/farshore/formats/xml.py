"""XML from strangers, as OpenSimulator writes it."""

import math
import re

from lxml import etree

from farshore.formats.errors import FormatError
from farshore.formats.text import text_of

Element = etree._Element

MAX_XML = 64 << 20  # bytes; a linked set of 255 prims takes one megabyte
_MAX_TAGS = 3_000_000
# .NET writes references to control characters, which XML forbids.
_CONTROLS = re.compile(rb"&#x0*(?:[0-8BCEF]|1[0-9A-F]);", re.IGNORECASE)


def parse_xml(content: bytes) -> Element:
    """The declared encoding is ignored: OpenSimulator says UTF-16 and writes UTF-8. Nesting stops at 256 levels."""
    clean = text_of(content).strip("\0 \t\r\n").encode()
    if b"<!DOCTYPE" in clean:
        raise FormatError("its XML has a DOCTYPE, and entities are not read. Save it again from OpenSimulator.")
    if clean.count(b"<") > _MAX_TAGS:
        raise FormatError(f"its XML has more than the limit of {_MAX_TAGS:,} tags.")
    clean = _CONTROLS.sub(b"", clean).replace(b"xmlns:xmlns:", b"xmlns:")  # a fault of some 2014 servers
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(clean, parser)
    except etree.XMLSyntaxError as error:
        raise FormatError(f"its XML is damaged ({error.msg}).") from error


def children(element: Element | None) -> dict[str, Element]:
    """By tag, in lower case."""
    return {} if element is None else {str(child.tag).lower(): child for child in element}


def text_in(element: Element | None) -> str:
    """A UUID's text may sit in a child."""
    if element is None:
        return ""
    return ((element[0] if len(element) else element).text or "").strip()


def number_in(element: Element | None, default: float) -> float:
    if element is None or not (text := text_in(element)):
        return default
    try:
        number = float(text.replace(",", "."))  # old servers wrote in their own locale
    except ValueError:
        number = math.nan
    if not abs(number) < 1e15:
        raise FormatError(f"its {element.tag!s} is {text[:40]!r}, which is no usable number.")
    return number
