"""Reading and changing a workbook's XML, whose namespace differs by the kind of file."""

from zipfile import ZipFile

from lxml import etree

Element = etree._Element


def parse(archive: ZipFile, part: str) -> Element:
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))


def to_bytes(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    values = {name: str(value) for name, value in attributes.items()}
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), values)


def child(parent: Element, tag: str, after: str) -> Element:
    """It is made if need be. Order matters: ``after`` has the tags that must come before it."""
    found = parent.find(f"{{*}}{tag}")
    if found is None:
        before = [
            parent.index(it) for name in after.split() for it in parent.findall(f"{{*}}{name}")
        ]
        parent.insert(max(before, default=-1) + 1, found := add(parent, tag))
    return found
