"""A provider on loopback that refuses a history which breaks its API's documented rules.

It plays an agent: each reply thinks and makes two calls, and every fifth one ends the turn.
"""

import base64
import hashlib
import json
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

Json = dict[str, Any]

BINDING_MODEL = "claude-fable-5-2"
STEPS_PER_TURN = 5


class RefusedError(Exception):
    """A request that the provider would answer with status 400."""


def require(condition: object, rule: str) -> None:
    if not condition:
        raise RefusedError(rule)


def objects(value: object) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects(item)


def blocks(message: Json, kind: str) -> list[Json]:
    content = message.get("content")
    return [b for b in content if b["type"] == kind] if isinstance(content, list) else []


def signature(request: Json, before: list[Json]) -> str:
    """What binds a thinking block to everything before it."""
    prefix = [request.get("system"), request.get("tools"), before]
    return hashlib.sha256(json.dumps(prefix, sort_keys=True).encode()).hexdigest()


def require_png(data: str) -> None:
    require(base64.b64decode(data, validate=True).startswith(b"\x89PNG"), "an image is not a PNG")


def check_anthropic(request: Json) -> None:
    messages = request["messages"]
    require(messages[0]["role"] == messages[-1]["role"] == "user", "the user starts and ends")
    require(sum("cache_control" in o for o in objects(request)) <= 4, "too many breakpoints")
    calls: list[str] = []
    turn: list[Json] = []
    for place, message in enumerate(messages):
        require(message["content"], "an empty message")
        require(all(b["text"].strip() for b in blocks(message, "text")), "an empty text block")
        results = blocks(message, "tool_result")
        require([b["tool_use_id"] for b in results] == calls, "calls and results do not pair")
        require(not results or message["content"][: len(results)] == results, "results come first")
        calls = [b["id"] for b in blocks(message, "tool_use")]
        for image in blocks(message, "image"):
            require_png(image["source"]["data"])
        if request["model"] == BINDING_MODEL:
            for block in blocks(message, "thinking"):
                expected = signature(request, messages[:place])
                require(block["signature"] == expected, "thinking is bound to another history")
        if message["role"] == "assistant":
            turn.append(message)
        elif len(results) < len(message["content"]):
            turn = []
    if turn:
        require(turn[0]["content"][0]["type"] == "thinking", "an open turn lacks its thinking")


def check_openai_parts(request: Json) -> None:
    marks = sum("prompt_cache_breakpoint" in o for o in objects(request))
    require(marks <= 3, "too many breakpoints beside the implicit one")
    for part in objects(request):
        if part.get("type") in ("image_url", "input_image"):
            url = part["image_url"]["url"] if part["type"] == "image_url" else part["image_url"]
            require_png(url.removeprefix("data:image/png;base64,"))


def check_chat(request: Json) -> None:
    check_openai_parts(request)
    waiting: set[str] = set()
    for message in request["messages"]:
        require(message["role"] == "user" or not blocks(message, "image_url"), "a misplaced image")
        if message["role"] == "tool":
            require(message["tool_call_id"] in waiting, "a result has no call")
            waiting.remove(message["tool_call_id"])
        else:
            require(not waiting, "a call has no result directly after it")
            waiting = {call["id"] for call in message.get("tool_calls") or []}
    require(not waiting, "a call has no result")


def check_responses(request: Json) -> None:
    check_openai_parts(request)
    items = request["input"]

    def call_ids(kind: str) -> list[str]:
        return [item["call_id"] for item in items if item.get("type") == kind]

    require(call_ids("function_call") == call_ids("function_call_output"), "calls do not pair")
    ids = ["", *(item.get("id", "") for item in items), ""]
    for place, item in enumerate(items, start=1):
        kind, _, step = ids[place].partition("_")
        if kind == "rs":
            require(item["encrypted_content"], "reasoning lost its content")
            require(ids[place + 1] == f"first_{step}", "reasoning lost the item after it")
        elif kind == "first":
            require(ids[place - 1] == f"rs_{step}", "an item lost its reasoning")


def call_ids_of(step: int) -> list[str]:
    return [f"call_{step}a", f"call_{step}b"] if step % STEPS_PER_TURN else []


def reply_anthropic(request: Json, step: int) -> Json:
    content: list[Json] = [{"type": "text", "text": f"Step {step}."}]
    # The older model thinks once for each turn, as without interleaved thinking.
    last = request["messages"][-1]
    starts_turn = len(blocks(last, "tool_result")) < len(last["content"])
    if request["model"] == BINDING_MODEL or starts_turn:
        signed = signature(request, request["messages"])
        content.insert(0, {"type": "thinking", "thinking": "Hm.", "signature": signed})
    content += [
        {"type": "tool_use", "id": i, "name": "logs", "input": {}} for i in call_ids_of(step)
    ]
    return {"type": "message", "role": "assistant", "content": content}


def reply_chat(_: Json, step: int) -> Json:
    message: Json = {"role": "assistant", "content": f"Step {step}."}
    function = {"name": "logs", "arguments": "{}"}
    if ids := call_ids_of(step):
        message["tool_calls"] = [{"id": i, "type": "function", "function": function} for i in ids]
    return {"choices": [{"index": 0, "message": message}]}


def reply_responses(_: Json, step: int) -> Json:
    text = {"type": "output_text", "text": f"Step {step}.", "annotations": []}
    call = {"type": "function_call", "name": "logs", "arguments": "{}"}
    return {
        "output": [
            {"type": "reasoning", "id": f"rs_{step}", "summary": [], "encrypted_content": "c2ln"},
            {"type": "message", "id": f"first_{step}", "role": "assistant", "content": [text]},
            *({**call, "call_id": i} for i in call_ids_of(step)),
        ]
    }


ROUTES = {
    "/v1/messages": (check_anthropic, reply_anthropic),
    "/v1/chat/completions": (check_chat, reply_chat),
    "/v1/responses": (check_responses, reply_responses),
}


class Provider(HTTPServer):
    """Keeps the last request that it accepted."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.accepted = 0
        self.last_request: Json = {}


class Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        check, reply = ROUTES[self.path]
        try:
            check(request)
        except RefusedError as rule:
            self.answer(400, {"error": {"type": "invalid_request_error", "message": str(rule)}})
            return
        self.server.accepted += 1
        self.server.last_request = request
        self.answer(200, reply(request, self.server.accepted))

    def answer(self, status: int, body: Json) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        """Keep the test's output to its results."""
