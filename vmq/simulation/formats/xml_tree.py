"""XML as a tree whose elements know their lines, so that an error can name its line."""

from dataclasses import dataclass, field
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl, Locator

from defusedxml import DefusedXmlException, sax

from vmq.model.errors import BadLine, Invalid

MAX_DEPTH = 32


@dataclass(frozen=True, slots=True)
class Element:
    """Names are in lower case, and without a namespace's prefix."""

    name: str
    line: int
    attributes: dict[str, str]
    children: list["Element"] = field(default_factory=list)

    def all(self, name: str) -> list["Element"]:
        return [child for child in self.children if child.name == name]

    def find(self, name: str) -> "Element | None":
        found = self.all(name)
        if len(found) > 1:
            raise BadLine(found[1].line, f"<{self.name}> has a second <{name}>")
        return found[0] if found else None

    def child(self, name: str) -> "Element":
        if found := self.find(name):
            return found
        raise BadLine(self.line, f"<{self.name}> has no <{name}>")

    def __getitem__(self, attribute: str) -> str:
        if attribute not in self.attributes:
            raise BadLine(self.line, f"<{self.name}> has no attribute {attribute}")
        return self.attributes[attribute]


class _Builder(ContentHandler):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("document", 1, {})]
        self._position = Locator()

    def setDocumentLocator(self, locator: Locator) -> None:
        self._position = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        line = self._position.getLineNumber() or 0
        if len(self.open) > MAX_DEPTH:
            raise BadLine(line, f"elements are nested too deeply; the limit is {MAX_DEPTH} levels")
        attributes = {key.lower(): value.strip() for key, value in attrs.items()}
        element = Element(name.rpartition(":")[2].lower(), line, attributes)
        self.open[-1].children.append(element)
        self.open.append(element)

    def endElement(self, name: str) -> None:
        self.open.pop()


def parse_xml(data: bytes, root: str) -> Element:
    builder = _Builder()
    try:
        sax.parseString(data, builder)
    except SAXParseException as error:
        raise BadLine(error.getLineNumber() or 0, f"bad XML: {error.getMessage()}") from None
    except DefusedXmlException:
        raise Invalid("it declares XML entities, which are not allowed") from None
    except BadLine:
        raise
    except (LookupError, ValueError) as error:
        raise BadLine(1, f"bad XML: {error}; save it as UTF-8") from None
    return builder.open[0].child(root)
