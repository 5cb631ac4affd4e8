"""XML, parsed so that it can neither expand itself nor name other files."""

from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from viewer.formats.common.errors import LineError
from viewer.formats.common.text import decode
from viewer.progress import report

_CHUNK = 2**21


def new_parser(namespace_separator: str | None = None) -> expat.XMLParserType:
    parser = expat.ParserCreate(namespace_separator=namespace_separator)
    parser.buffer_text = True
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    return parser


@contextmanager
def parsing() -> Iterator[None]:
    """Turns the parser's complaints into a LineError."""
    try:
        yield
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        if cause in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN):
            cause = "it is cut short"
        raise LineError(f"its XML is not valid: {cause}", error.lineno) from None


def parse_tree(data: bytes) -> Element:
    """The root element. Tags are as written, with no namespace."""
    text, parser, builder = decode(data).lstrip(), new_parser(), TreeBuilder()
    del data
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    with parsing():
        for start in range(0, len(text), _CHUNK):
            report("Reading XML", start / len(text))
            parser.Parse(text[start : start + _CHUNK])
        parser.Parse("", True)
    return builder.close()


def _refuse_declaration(*_: object) -> None:
    raise ValueError("its XML declares entities or default attributes, which could expand without limit")
