"""The strings that a short script puts together from constants. Nothing is run."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from scrapy_webstruct.values.ciphers import from_base64, from_rot13

_TOKEN = re.compile(
    r"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | <!--
      | ( \.replace\(\s*+/\[a-z(?:A-Z)?\]/[gi]{1,2}\s*+,[^;]{0,160}?13[^}]{0,120}\}\s*+\)
        | \.split\((?:''|"")\)\s*+\.reverse\(\)\s*+\.join\((?:''|"")\)
        | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | `(?:[^`\\]|\\.)*+`?
        | [\w$]++ | \+= | [=!]=++ | \S )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_SLOT = re.compile(r"\$\{\s*+([^{}]*+)\}")
_FUNCTIONS: dict[str, Callable[[str], str]] = {
    "atob": from_base64,
    "unescape": unquote,
    "decodeURI": unquote,
    "decodeURIComponent": unquote,
}
# It stands for what cannot be known, and spoils any address that it is a part of.
UNKNOWN = "\ufffd"
_LONGEST = 1000
_DEEPEST = 8


def strings_of(script: str) -> list[str]:
    """Of a variable, only the last value counts, as earlier ones may be unfinished."""
    return _Folder(list(filter(None, _TOKEN.findall(script)))).run()


class _Folder:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = [*tokens, "", "", ""]
        self.position = 0
        self.variables: dict[str, str] = {}

    def run(self) -> list[str]:
        strings = []
        while self.position < len(self.tokens) - 3:
            name, sign = self.tokens[self.position : self.position + 2]
            if sign in ("=", "+=", ":") and name.replace("$", "_").isidentifier():
                self.position += 2
                known = self.variables.get(name, "")
                value = known * (sign == "+=") + self.sum(0)
                strings += [] if value.startswith(known) else [known]
                self.variables[name] = value[:_LONGEST]
            else:
                start = self.position
                value = self.sum(0)
                strings += [value] if self.position > start + 1 or name[0] in "\"'`" else []
                self.position = max(self.position, start + 1)
        return [*strings, *self.variables.values()]

    def skip(self, *tokens: str) -> bool:
        is_next = tuple(self.tokens[self.position : self.position + len(tokens)]) == tokens
        self.position += len(tokens) * is_next
        return is_next

    def sum(self, depth: int) -> str:
        value = self.term(depth)
        while self.skip("+"):
            value = (value + self.term(depth))[:_LONGEST]
        return value

    def items(self, depth: int, closing: str) -> list[str]:
        items = [self.sum(depth + 1)]
        while self.skip(","):
            items.append(self.sum(depth + 1))
        self.skip(closing)
        return items

    def term(self, depth: int) -> str:
        value = self.operand(depth) if depth < _DEEPEST else UNKNOWN
        while (method := self.tokens[self.position]).startswith((".split(", ".replace(")):
            value = value[::-1] if method.startswith(".split") else from_rot13(value)
            self.position += 1
        # Any other method may change the string in any way.
        return UNKNOWN if self.tokens[self.position] == "." else value

    def operand(self, depth: int) -> str:
        token = self.tokens[self.position]
        if token[:1] in ("'", '"', "`"):
            self.position += 1
            text = _ESCAPE.sub(_unescaped, token[1:].removesuffix(token[0]))
            if token[0] == "`":
                text = _SLOT.sub(lambda slot: self.variables.get(slot[1].strip(), UNKNOWN), text)
            return text[:_LONGEST]
        if self.skip("("):
            return self.items(depth, ")")[-1]
        if self.skip("["):
            items = self.items(depth, "]")
            if self.skip(".", "reverse", "(", ")"):
                items.reverse()
            is_joined = self.skip(".", "join", "(")
            return self.items(depth, ")")[0].join(items[:200])[:_LONGEST] if is_joined else UNKNOWN
        if self.skip("String", ".", "fromCharCode", "("):
            codes = self.items(depth, ")")
            return "".join(chr(int(c)) if c.isdecimal() and len(c) < 4 else UNKNOWN for c in codes)
        if token in _FUNCTIONS and self.skip(token, "("):
            return _FUNCTIONS[token](self.items(depth, ")")[0])
        if token.replace("$", "_").replace("_", "a").isalnum():
            self.position += 1
            return token if token.isdecimal() else self.variables.get(token, UNKNOWN)
        return UNKNOWN


def _unescaped(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16)) if int(code, 16) < 0xD800 else UNKNOWN
    return " " if escape[3] in "nrt" else escape[3]
