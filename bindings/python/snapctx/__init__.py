"""Context compaction for coding agents: the whole history as dense PNG frames, plus a handoff.

Every call releases the interpreter lock while it works, and leaves no thread behind.
"""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack, cast

from . import _native
from ._native import SnapError
from .types import (
    Api,
    Assumptions,
    Checked,
    Comparison,
    Figures,
    Json,
    Line,
    Manifest,
    Options,
    Path,
    Source,
    TransportOptions,
    Turn,
)

if TYPE_CHECKING:
    import httpx2

__all__ = [
    "Bundle",
    "Compacted",
    "Compactor",
    "SnapError",
    "async_http_client",
    "check",
    "compact",
    "cost",
    "http_client",
    "render",
    "snap_lookup",
]

_FRAMEWORKS = {"langchain_core": "LangChain", "pydantic_ai": "Pydantic AI"}

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_native.before_fork)


class Bundle:
    """A rendered session, from `render` or `Bundle.open`."""

    def __init__(self, native: _native.Bundle) -> None:
        self._native = native

    @classmethod
    def open(cls, path: Path) -> "Bundle":
        """Reads a bundle's folder."""
        return cls(_native.Bundle.open(path))

    @cached_property
    def manifest(self) -> Manifest:
        """What the bundle holds, and what was cut or redacted."""
        return cast(Manifest, json.loads(self._native.manifest()))

    @cached_property
    def frames(self) -> list[bytes]:
        """The PNG files."""
        return self._native.frames()

    @property
    def handoff(self) -> str:
        """The handoff, in Markdown."""
        return self._native.handoff()

    def message(self, api: Api, *, tool: str | None = None) -> dict[str, Any]:
        """The one user message to send. `tool` names a lookup tool that you offer the model."""
        return cast(dict[str, Any], json.loads(self._native.message(api, tool)))

    def show(self, turns: int | str) -> list[Turn]:
        """The exact text of turn `41`, or of turns `"41-45"`."""
        return cast(list[Turn], json.loads(self._native.show(str(turns))))

    def grep(
        self, pattern: str, *, fixed: bool = False, ignore_case: bool = False, context: int = 0
    ) -> list[Line]:
        """The lines that match a regular expression, with their turn and role."""
        search = {
            "pattern": pattern,
            "fixed": fixed,
            "ignore_case": ignore_case,
            "context": context,
        }
        return cast(list[Line], json.loads(self._native.grep(json.dumps(search))))


@dataclass(frozen=True)
class Compacted:
    """A request that is ready to send. `handoff` is None if it went unchanged."""

    body: bytes = field(repr=False)
    handoff: str | None = field(repr=False)
    figures: Figures

    @cached_property
    def request(self) -> dict[str, Any]:
        """The body, parsed: `client.messages.create(**compacted.request)`."""
        return cast(dict[str, Any], json.loads(self.body))


class Compactor:
    """Holds one conversation's source and frames in memory."""

    def __init__(
        self,
        *,
        api: Api | None = None,
        step: int | None = None,
        keep_thinking: bool = False,
        lean: bool = False,
        **options: Unpack[Options],
    ) -> None:
        compacting = {"api": api, "step": step, "keep_thinking": keep_thinking, "lean": lean}
        self._native = _native.Compactor(json.dumps(compacting), json.dumps(options))

    def compact(self, request: Json) -> Compacted:
        """Draws the old turns of a request, which must hold the whole original history."""
        body, rest = self._native.compact(_encoded(request))
        return Compacted(body, **json.loads(rest))

    def lookup(self, arguments: Json) -> str:
        """Answers the model's call of the lookup tool."""
        return self._native.lookup(_encoded(arguments).decode())

    @staticmethod
    def tool(api: Api) -> dict[str, Any]:
        """The lookup tool's definition, for the `tools` of every request."""
        return cast(dict[str, Any], json.loads(_native.Compactor.tool(api)))


def render(source: Source, *, output: Path | None = None, **options: Unpack[Options]) -> Bundle:
    """Renders a transcript in memory, or into the folder `output`."""
    return Bundle(_native.Bundle.render(source, output, json.dumps(options)))


def compact(request: Json, *, api: Api | None = None, **options: Unpack[Options]) -> Compacted:
    """Compacts one request. For a conversation keep a `Compactor`, which draws only new frames."""
    return Compactor(api=api, **options).compact(request)


def cost(
    source: Source, *, assume: Assumptions | None = None, **options: Unpack[Options]
) -> Comparison:
    """What each way of carrying on from a transcript costs."""
    found = _native.cost(source, json.dumps(assume or {}), json.dumps(options))
    return cast(Comparison, json.loads(found))


def check(source: Source, *, handoff: str | None = None) -> Checked:
    """Holds a handoff in Markdown against a transcript, or a bundle's own against its source."""
    return cast(Checked, json.loads(_native.check(source, handoff)))


def http_client(**options: Unpack[TransportOptions]) -> "httpx2.Client":
    """An HTTP client for an SDK's `http_client`, which compacts requests on their way out."""
    from . import transport

    return transport.client(**options)


def async_http_client(**options: Unpack[TransportOptions]) -> "httpx2.AsyncClient":
    """The same as `http_client`, for an asynchronous SDK."""
    from . import transport

    return transport.async_client(**options)


# The tool for a model behind `http_client`. Frameworks show the model its docstring and signature.
# It returns a slip, which the client replaces with the answer from that conversation's own history.
def snap_lookup(
    turns: str | None = None, pattern: str | None = None, offset: int | None = None
) -> str:
    """Exact text from the earlier turns that are shown as frames. Give `turns` to read them, or
    `pattern` to list matching lines with their turn numbers.

    Args:
        turns: A turn such as 41, or a range such as 41-45.
        pattern: A regular expression. Case is ignored.
        offset: Where to go on, if the last answer said there is more.
    """
    arguments = {"turns": turns, "pattern": pattern, "offset": offset}
    given = {name: value for name, value in arguments.items() if value is not None}
    return _native.Interceptor.lookup_slip(json.dumps(given))


def _encoded(value: Json) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return value.encode()
    # A bare list of messages goes on, to be refused by name.
    return json.dumps(value if isinstance(value, list) else dict(value), default=_plain).encode()


def _plain(value: object) -> object:
    """Harnesses put the providers' SDK objects back into the history; these are pydantic models."""
    packages = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    for package in packages & _FRAMEWORKS.keys():
        raise SnapError(
            f"a {type(value).__name__} is a message of {_FRAMEWORKS[package]}, not of a known API; "
            "give the framework `snapctx.http_client()`, which compacts the requests that it sends"
        )
    if not hasattr(value, "model_dump"):
        raise TypeError(f"a request cannot hold a {type(value).__name__}")
    return value.model_dump(mode="json", by_alias=True, exclude_unset=True)
