"""Load plain, WebAnnotator and GATE pages as lxml trees with ``__START_X__`` markers."""

import glob
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.toolkit._markers import end_marker, escape, escape_tree, start_marker
from scrapy_webstruct.toolkit._trees import Element, Slot, decode, drop_tags, parse
from scrapy_webstruct.toolkit.utils import human_sorted
from scrapy_webstruct.toolkit.webannotator import apply_wa_title

_CONDITIONAL_COMMENT = re.compile(r"\[if\s[^\]]*+\]\s*+>", re.IGNORECASE)


class _DefaultCleaner:
    """Removes frames, embedded objects and conditional comments."""

    def clean_html(self, root: Element) -> Element:
        for image in root.iter("image"):
            image.tag = "img"
        comments = root.iter(etree.Comment)
        conditional = [node for node in comments if _CONDITIONAL_COMMENT.search(node.text or "")]
        unshown = root.iter("applet", "frame", "frameset", "noframes")
        drop_tags(root, [*conditional, *unshown], keep_content=False)
        drop_tags(root, root.iter("embed", "iframe", "layer", "object", "param"))
        return root


class HtmlLoader:
    """Loads pages without annotations. ``cleaner`` is any object with ``clean_html(tree)``."""

    def __init__(self, encoding: str | None = None, cleaner: Any = None) -> None:
        self.encoding = encoding
        self.cleaner = cleaner or _DefaultCleaner()

    def load(self, filename: str | os.PathLike[str]) -> Element:
        try:
            return self.loadbytes(Path(filename).read_bytes())
        except InputError as error:
            raise InputError(f"{filename}: {error}") from None

    def loadbytes(self, data: bytes | str) -> Element:
        root = self.cleaner.clean_html(parse(decode(data, self.encoding)))
        escape_tree(root)
        return root


class WebAnnotatorLoader(HtmlLoader):
    """Loads pages saved (not exported) by WebAnnotator, with all or the known entity types."""

    def __init__(
        self,
        encoding: str | None = None,
        cleaner: Any = None,
        known_entities: Collection[str] | None = None,
    ) -> None:
        super().__init__(encoding, cleaner)
        self.known_entities = known_entities

    def loadbytes(self, data: bytes | str) -> Element:
        root = parse(decode(data, self.encoding))
        apply_wa_title(root)
        escape_tree(root)
        spans = root.xpath("//span[@wa-id]")
        entities: dict[tuple[str, str], list[Element]] = {}
        for span in spans:
            entity_type = span.get("wa-type")
            if entity_type and (not self.known_entities or entity_type in self.known_entities):
                entities.setdefault((span.get("wa-id"), entity_type), []).append(span)
        for (_, entity_type), parts in entities.items():
            first, last = Slot(parts[0], False), parts[-1]
            first.write(start_marker(entity_type) + first.text)
            end = Slot(last[-1], True) if len(last) else Slot(last, False)
            end.write(end.text + end_marker(entity_type))
        drop_tags(root, spans)
        drop_tags(root, root.iter("wa-color"), keep_content=False)
        return self.cleaner.clean_html(root)


class GateLoader(HtmlLoader):
    """Loads pages with tags such as ``<ORG>``. ``known_entities`` must name all that they use."""

    def __init__(
        self,
        encoding: str | None = None,
        cleaner: Any = None,
        known_entities: Collection[str] | None = None,
    ) -> None:
        if known_entities is None:
            raise InputError("GateLoader needs known_entities: all entity types that the pages use")
        super().__init__(encoding, cleaner)
        self.known_entities = known_entities

    def loadbytes(self, data: bytes | str) -> Element:
        source = decode(data, self.encoding)
        return self.cleaner.clean_html(parse(self._with_markers(escape(source)), source))

    def _with_markers(self, html: str) -> str:
        """Done before parsing, since entities need not nest in the page's elements."""
        if not self.known_entities:
            return html
        opened: dict[str, int] = {}

        def unbalanced(offset: int, fault: str) -> InputError:
            line = html.count("\n", 0, offset) + 1
            return InputError(f"unbalanced annotations: {fault} (line {line})")

        def replace(tag: re.Match[str]) -> str:
            is_end, name = tag.groups()
            if is_end:
                if opened.pop(name, None) is None:
                    raise unbalanced(tag.start(), f"</{name}> closes nothing")
                return end_marker(name)
            if name in opened:
                raise unbalanced(opened[name], f"<{name}> is not closed")
            opened[name] = tag.start()
            return start_marker(name)

        names = "|".join(map(re.escape, self.known_entities))
        marked = re.sub(rf"<(/?)({names})(?:\s[^<>]*+)?(?<!/)>", replace, html, flags=re.IGNORECASE)
        for name, offset in opened.items():
            raise unbalanced(offset, f"<{name}> is not closed")
        return marked


def load_trees(
    pattern: str | os.PathLike[str], loader: HtmlLoader, verbose: bool = False
) -> Iterator[Element]:
    """Load the files that match a glob pattern, with ``2.html`` before ``10.html``."""
    for path in human_sorted(glob.glob(os.fspath(pattern))):
        if verbose:
            print(path)
        yield loader.load(path)
