"""Transports for `httpx2` and `httpx` that compact requests on their way out.

The providers' SDKs use `httpx2`, and LiteLLM uses `httpx`. The two have the same interface and share
no class, so each request is answered with the classes of the library that made it.
"""

import inspect
import json
import logging
import sys
from typing import TYPE_CHECKING, Any, Unpack, cast

from anyio import to_thread

from . import _native
from .types import TransportOptions

if TYPE_CHECKING:
    import httpx2

    # A type checker then takes a transport for either library's, and needs only one installed.
    _Base: Any
    _AsyncBase: Any
else:
    try:
        import httpx2
    except ImportError:
        import httpx as httpx2
    _Base, _AsyncBase = httpx2.BaseTransport, httpx2.AsyncBaseTransport

__all__ = ["AsyncTransport", "Transport"]

_logger = logging.getLogger("snapctx")
# Those of the providers' SDKs. With the library's own five seconds, a model has no time to answer.
_TIMEOUT = httpx2.Timeout(600, connect=5)
_LIMITS = {"max_connections": 1000, "max_keepalive_connections": 100}


class _Rewriter:
    def __init__(self, options: TransportOptions) -> None:
        given = cast(dict[str, Any], options)
        self._on_request, most = given.pop("on_request", None), given.pop("conversations", None)
        if inspect.iscoroutinefunction(self._on_request):
            raise _native.SnapError("on_request is not awaited, so it must be a plain function")
        compacting = {name: given.pop(name, None) for name in ("step", "keep_thinking", "lean")}
        self._native = _native.Interceptor(json.dumps(compacting), json.dumps(given), most)
        self._warned: set[str] = set()

    @staticmethod
    def takes(request: httpx2.Request) -> bool:
        return _native.Interceptor.takes(request.method, request.url.path, list(request.headers))

    def rewrite(self, request: httpx2.Request) -> tuple[bytes | None, str]:
        return self._native.rewrite(request.url.path, request.content)

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            _logger.warning("%s", warning)

    def finish(self, request: httpx2.Request, body: bytes | None, rest: str) -> httpx2.Request:
        """The request to send. The caller's own stays whole, for a retry or a redirect."""
        told = json.loads(rest)
        figures = told["figures"]
        if told["warning"]:
            self._warn_once(f"snapctx cannot compact a request: {told['warning']}")
        if figures and figures.get("warning"):
            self._warn_once(f"snapctx: {figures['warning']}")
        if figures and self._on_request:
            try:
                self._on_request(figures)
            except Exception:
                # An SDK would report it as a failed connection, and send nothing.
                _logger.exception("snapctx: on_request failed")
        if body is None:
            return request
        headers = request.headers.copy()
        headers.pop("transfer-encoding", None)
        headers["content-length"] = str(len(body))
        method, url, extensions = request.method, request.url, request.extensions
        return type(request)(method, url, headers=headers, content=body, extensions=extensions)


def _sender(request: httpx2.Request, kind: str) -> object:
    """A client and not a bare transport, since only a client obeys `HTTPS_PROXY` and `NO_PROXY`."""
    library = sys.modules[type(request).__module__.partition(".")[0]]
    return getattr(library, kind)(limits=library.Limits(**_LIMITS))


class Transport(_Base):  # type: ignore[misc]
    """Compacts the requests of any number of conversations, and sends them through `inner`."""

    def __init__(self, inner: _Base | None = None, **options: Unpack[TransportOptions]) -> None:
        self._inner: httpx2.BaseTransport | None = inner
        self._rewriter = _Rewriter(options)
        self._senders: dict[type, httpx2.Client] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        if self._rewriter.takes(request):
            request.read()
            request = self._rewriter.finish(request, *self._rewriter.rewrite(request))
        if self._inner:
            return self._inner.handle_request(request)
        if type(request) not in self._senders:
            sender = cast(httpx2.Client, _sender(request, "Client"))
            self._senders.setdefault(type(request), sender)
        return self._senders[type(request)].send(request, stream=True)

    def close(self) -> None:
        if self._inner:
            self._inner.close()
        while self._senders:
            self._senders.popitem()[1].close()


class AsyncTransport(_AsyncBase):  # type: ignore[misc]
    """The same for an asynchronous client. It compacts on a worker thread."""

    def __init__(
        self, inner: _AsyncBase | None = None, **options: Unpack[TransportOptions]
    ) -> None:
        self._inner: httpx2.AsyncBaseTransport | None = inner
        self._rewriter = _Rewriter(options)
        self._senders: dict[type, httpx2.AsyncClient] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if self._rewriter.takes(request):
            await request.aread()
            rewritten = await to_thread.run_sync(self._rewriter.rewrite, request)
            request = self._rewriter.finish(request, *rewritten)
        if self._inner:
            return await self._inner.handle_async_request(request)
        if type(request) not in self._senders:
            self._senders[type(request)] = cast(httpx2.AsyncClient, _sender(request, "AsyncClient"))
        return await self._senders[type(request)].send(request, stream=True)

    async def aclose(self) -> None:
        if self._inner:
            await self._inner.aclose()
        while self._senders:
            await self._senders.popitem()[1].aclose()


def client(**options: Unpack[TransportOptions]) -> httpx2.Client:
    return httpx2.Client(transport=Transport(**options), timeout=_TIMEOUT, follow_redirects=True)


def async_client(**options: Unpack[TransportOptions]) -> httpx2.AsyncClient:
    transport = AsyncTransport(**options)
    return httpx2.AsyncClient(transport=transport, timeout=_TIMEOUT, follow_redirects=True)
