"""VRML's text as a tree of nodes. Nothing is run or fetched."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from face3dx.errors import InputError
from face3dx.scans.limits import MOST_NESTING, MOST_NODES, check_limit
from face3dx.scans.text import Numbers, line_at

STRING = rb'"(?:[^"\\]++|\\.)*+"?'
TOKEN = re.compile(rb"(?:[\s,]|#.*)*+(" + STRING + rb'|[][{}]|[^][{}\s,#"]++|\Z)')
# A run of numbers ends before the first sign that neither they nor a comment can hold.
NUMBERS = re.compile(rb"(?:[-+.\d\s,]++|(?<=[\d.])[eE]|#.*+)*+")
MOST_WORDS = 20 * MOST_NODES


@dataclass(eq=False)
class Node:
    kind: str
    # Each field's nodes, words and arrays of numbers.
    fields: dict[str, list[Any]] = field(default_factory=dict)

    def nodes(self, name: str) -> list[Node]:
        return [value for value in self.fields.get(name, ()) if isinstance(value, Node)]

    def node(self, name: str) -> Node:
        return next(iter(self.nodes(name)), Node(""))

    def numbers(self, name: str, *default: float) -> np.ndarray:
        """A field with a default has as many numbers as that."""
        arrays = [value for value in self.fields.get(name, ()) if isinstance(value, np.ndarray)]
        numbers = arrays[0] if len(arrays) == 1 else np.concatenate(arrays or [np.array(default)])
        if default and len(numbers) != len(default):
            raise InputError(
                f"the {name} of a {self.kind} has {len(numbers):,} numbers, not {len(default)}"
            )
        return numbers

    def words(self, name: str) -> list[str]:
        return [value for value in self.fields.get(name, ()) if isinstance(value, str)]


class Parser:
    def __init__(self, text: bytes) -> None:
        self.text, self.at, self.words = text, 0, 0
        self.spaced = text.replace(b",", b" ")
        self.defined: dict[bytes, Node] = {}

    def scene(self) -> Node:
        return self._body(Node("Group"), b"", 0)

    def _take(self) -> bytes:
        token = TOKEN.match(self.text, self.at)
        assert token  # some branch matches anything
        self.at, self.words = token.end(), self.words + 1
        check_limit(self.words, MOST_WORDS, "words")
        return token[1]

    def _peek(self) -> bytes:
        token = TOKEN.match(self.text, self.at)
        return token[1] if token else b""

    def _body(self, node: Node, closer: bytes, depth: int) -> Node:
        """Nodes that follow no field's name are children, as at the top and in VRML 1."""
        check_limit(depth, MOST_NESTING, "nested nodes")
        name, in_list = "children", False
        while (token := self._take()) != closer or in_list:
            if not token:
                raise InputError("is cut short: a bracket is never closed")
            if token == b"}" or token == (b"[" if in_list else b"]"):
                raise InputError(
                    f"line {line_at(self.text, self.at)}: {token.decode()} is misplaced"
                )
            if token in (b"[", b"]"):
                in_list = token == b"["
            elif token in (b"PROTO", b"EXTERNPROTO"):
                self._skip_prototype(depth)
                continue
            elif (value := self._value(token, depth)) is not None:
                node.fields.setdefault(name, []).append(value)
            elif not in_list:
                name = token.decode(errors="replace")
                continue
            elif name in ("point", "coordIndex", "texCoordIndex", "color", "colorIndex"):
                Numbers(self.spaced, self.at - len(token), self.at)  # words the error
            if not in_list:
                name = "children"
        return node

    def _value(self, token: bytes, depth: int) -> Any:
        """None for a word that is no value, such as the name of a field."""
        if token[:1] == b'"' or token in (b"TRUE", b"FALSE", b"NULL"):
            return token.strip(b'"').replace(b"\\\\", b"\\").decode(errors="replace")
        if token[:1] in b"+-.0123456789":
            return self._numbers(self.at - len(token))
        if token == b"USE":
            return self.defined.get(self._take(), Node(""))
        label = self._take() if token == b"DEF" else None
        kind = self._take() if label else token
        if kind != b"{" and self._peek() != b"{":
            return None
        if kind != b"{":
            self._take()
        node = self._body(Node(kind.decode(errors="replace")), b"}", depth + 1)
        if label:  # only now, so that no node can hold itself
            self.defined[label] = node
        return node

    def _numbers(self, start: int) -> np.ndarray:
        run = NUMBERS.match(self.text, start)
        end = run.end() if run else start
        if self.text[end - 1 : end + 1].lower() == b"0x":  # the pixels of a PixelTexture
            self.at = max(self.at, end)
            return np.empty(0)
        self.at = end
        return Numbers(self.spaced, start, end).values

    def _skip_prototype(self, depth: int) -> None:
        """Its name and its interface, and then a body that is not part of the scene."""
        self._take()
        for opener, closer in ((b"[", b"]"), (b"{", b"}")):
            if self._peek() == opener:
                self._take()
                self._body(Node(""), closer, depth + 1)
