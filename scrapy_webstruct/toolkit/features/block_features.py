"""Features of the element that a token is in."""

from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken


def parent_tag(html_token: HtmlToken) -> dict[str, str]:
    return {"parent_tag": html_token.parent.tag}


class InsideTag:
    """Whether a token is in such an element, at any depth, or in the text directly after one."""

    def __init__(self, tagname: str) -> None:
        self.tagname = tagname
        self.key = f"inside_tag_{tagname}"

    def __call__(self, html_token: HtmlToken) -> dict[str, bool]:
        elem = html_token.elem
        ancestor = next(elem.iterancestors(self.tagname), None)
        return {self.key: elem.tag == self.tagname or ancestor is not None}


def borders(html_token: HtmlToken) -> dict[str, bool]:
    return {
        "border_at_left": html_token.index == 0,
        "border_at_right": html_token.index == len(html_token.tokens) - 1,
    }


def block_length(html_token: HtmlToken) -> dict[str, str]:
    count = len(html_token.tokens)
    size = "1" if count == 1 else "short" if count <= 10 else "medium" if count <= 20 else "large"
    return {"block_length": size}
