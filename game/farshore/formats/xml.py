"""Parsing OpenSimulator's XML, which is not always well formed, and may be hostile."""

import math
import re

from lxml import etree

from farshore.formats.errors import FormatError
from farshore.formats.text import text_of

Element = etree._Element

MAX_XML = 64 << 20  # bytes; a linked set of 255 prims takes one megabyte
_MAX_TAGS = 3_000_000  # This bounds the memory of the parsed tree.
_MAX_NUMBER = 1e15  # No true value is as large, and a float64 still holds every whole number below it.
# .NET writes references to control characters, which XML forbids.
_CONTROL_REFERENCE = re.compile(rb"&#x0*(?:[0-8BCEF]|1[0-9A-F]);", re.IGNORECASE)


def parse_xml(content: bytes) -> Element:
    """Return a document's root element. Entities are refused, and lxml stops nesting at 256 levels.

    The declared encoding is ignored, since OpenSimulator says UTF-16 and writes UTF-8.
    """
    clean = text_of(content).strip("\0 \t\r\n").encode()
    if b"<!DOCTYPE" in clean:
        raise FormatError("its XML has a DOCTYPE, and entities are not read. Save it again from OpenSimulator.")
    if clean.count(b"<") > _MAX_TAGS:
        raise FormatError(f"its XML has more than the limit of {_MAX_TAGS:,} tags.")
    clean = _CONTROL_REFERENCE.sub(b"", clean)
    clean = clean.replace(b"xmlns:xmlns:", b"xmlns:")  # Some servers of 2014 wrote this.
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(clean, parser)
    except etree.XMLSyntaxError as error:
        raise FormatError(f"its XML is damaged ({error.msg}).") from error


def children(element: Element | None) -> dict[str, Element]:
    """Return an element's children by their tags in lower case. A missing element has none."""
    return {} if element is None else {str(child.tag).lower(): child for child in element}


def text_in(element: Element | None) -> str:
    """Return an element's text, or that of its first child, where a UUID has it. A missing element's is empty."""
    if element is None:
        return ""
    holder = element[0] if len(element) else element
    return (holder.text or "").strip()


def number_in(element: Element | None, default: float) -> float:
    """Return an element's number, or the default if the element is missing or empty."""
    text = text_in(element)
    if element is None or not text:
        return default
    try:
        number = float(text.replace(",", "."))  # Old servers wrote in their own locale.
    except ValueError:
        number = math.nan
    if not abs(number) < _MAX_NUMBER:
        raise FormatError(f"its {element.tag!s} is {text[:40]!r}, which is no usable number.")
    return number
