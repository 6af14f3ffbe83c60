"""The transports under both HTTP libraries, against a server on loopback."""

import asyncio
import inspect
import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import ModuleType
from typing import Any

import httpx
import httpx2
import pytest
from langchain_core.messages import HumanMessage
from pydantic_ai.messages import ModelRequest, UserPromptPart

import snapctx
from snapctx.transport import AsyncTransport, Transport
from snapctx.types import Figures

SAMPLE = Path(__file__).parents[2] / "fixtures/sample.jsonl"
RECORDS = [json.loads(line) for line in SAMPLE.read_text("utf-8").splitlines()]
HISTORY = [
    {key: it["message"][key] for key in ("role", "content")} for it in RECORDS if "message" in it
]
MESSAGES = [*HISTORY, {"role": "user", "content": "Go on."}]
BODY = json.dumps({"model": "claude-fable-5-2", "max_tokens": 99, "messages": MESSAGES}).encode()
COMPACTED = snapctx.compact(BODY)

both_libraries = pytest.mark.parametrize("library", [httpx, httpx2])


class Server(ThreadingHTTPServer):
    """Keeps the last request. It sends the end of a reply only when `may_end` is set."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.got: tuple[str, str | None, bytes] = ("", None, b"")
        self.may_end = threading.Event()
        self.may_end.set()


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.got = (self.path, self.headers["x-api-key"], body)
        self.send_response(307 if self.path.startswith("/moved") else 429)
        self.send_header("location", "/v1/messages")
        self.end_headers()
        self.wfile.write(b"first\n")
        self.server.may_end.wait()
        self.wfile.write(b"last\n")


@pytest.fixture
def server() -> Iterator[Server]:
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.may_end.set()
        server.shutdown()


@both_libraries
def test_a_history_is_compacted_and_its_reply_streams(library: ModuleType, server: Server) -> None:
    told: list[Figures] = []
    transport = Transport(on_request=told.append)
    server.may_end.clear()
    with (
        library.Client(transport=transport, headers={"x-api-key": "dummy"}, timeout=60) as client,
        client.stream("POST", f"{server.url}/v1/messages?a=b", content=iter([BODY])) as response,
    ):
        lines = response.iter_lines()
        assert (response.status_code, next(lines)) == (429, "first")
        server.may_end.set()
        assert list(lines) == ["last"]
    assert server.got == ("/v1/messages?a=b", "dummy", COMPACTED.body)
    assert told == [COMPACTED.figures]
    assert COMPACTED.figures["frames"] > 0


def test_an_unknown_model_and_a_faulty_callback_are_logged_and_stop_nothing(
    server: Server, caplog: pytest.LogCaptureFixture
) -> None:
    body = BODY.replace(b"claude-fable-5-2", b"my-deployment", 1)
    with snapctx.http_client(on_request=lambda _: 1 / 0) as client:
        for _ in range(2):
            assert client.post(f"{server.url}/v1/messages", content=body).status_code == 429
    told = [record.getMessage() for record in caplog.records if record.name == "snapctx"]
    assert ["my-deployment" in it for it in told] == [True, False, False]

    async def not_awaited(_: Figures) -> None: ...

    with pytest.raises(snapctx.SnapError, match="plain function"):
        snapctx.async_http_client(on_request=not_awaited)


@both_libraries
def test_the_same_without_blocking_and_after_a_redirect(
    library: ModuleType, server: Server
) -> None:
    async def post() -> str:
        async with library.AsyncClient(transport=AsyncTransport(), timeout=60) as client:
            url = f"{server.url}/moved/v1/messages"
            return str((await client.post(url, content=BODY, follow_redirects=True)).text)

    assert asyncio.run(post()) == "first\nlast\n"
    assert server.got == ("/v1/messages", None, COMPACTED.body)


@pytest.mark.parametrize(
    ("path", "headers", "body"),
    [
        ("/v1/files", {}, BODY),
        ("/v1/messages", {"X-Amz-Date": "signed"}, BODY),
        ("/v1/messages", {}, b"\xff"),
    ],
    ids=["another path", "signed", "not JSON"],
)
def test_all_else_reaches_the_inner_transport_as_it_came(
    path: str, headers: dict[str, str], body: bytes
) -> None:
    echo = httpx2.MockTransport(lambda request: httpx2.Response(200, content=request.content))
    with httpx2.Client(transport=Transport(echo), base_url="http://127.0.0.1") as client:
        assert client.post(path, headers=headers, content=body).content == body


def test_the_environments_proxy_is_used(server: Server, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HTTP_PROXY", server.url)
    with snapctx.http_client() as client:
        client.post(f"{server.url}/v1/messages", content=BODY)
    # Only a proxy is asked for a whole address.
    assert server.got == (f"{server.url}/v1/messages", None, COMPACTED.body)


def test_a_lasting_cause_is_told_once(server: Server, caplog: pytest.LogCaptureFixture) -> None:
    held = {"model": "gpt-5.5", "input": MESSAGES[-1:], "previous_response_id": "resp_1"}
    with snapctx.http_client() as client:
        for _ in range(2):
            client.post(f"{server.url}/v1/responses", json=held)
    assert json.loads(server.got[2]) == held
    assert caplog.text.count("the provider holds") == 1


def test_the_function_is_the_tool_that_the_library_defines() -> None:
    tool = snapctx.Compactor.tool("responses")
    properties = tool["parameters"]["properties"]
    arguments = [f"{name}: {about['description']}" for name, about in properties.items()]
    expected = " ".join([tool["description"], "Args:", *arguments])
    assert (snapctx.snap_lookup.__doc__ or "").split() == expected.split()
    assert list(inspect.signature(snapctx.snap_lookup).parameters) == list(properties)
    assert snapctx.snap_lookup.__name__ == tool["name"]


@pytest.mark.parametrize(
    ("message", "name"),
    [(HumanMessage("Hi."), "LangChain"), (ModelRequest([UserPromptPart("Hi.")]), "Pydantic AI")],
)
def test_a_frameworks_own_objects_are_refused_by_name(message: object, name: str) -> None:
    requests: list[Any] = [{"model": "gpt-5.5", "messages": [message]}, [message]]
    for request in requests:
        with pytest.raises(snapctx.SnapError, match=f"{name}.*http_client"):
            snapctx.compact(request)
