"""LiteLLM, with Claude behind OpenRouter's Chat Completions and with cache marks."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx
import litellm
from litellm.llms.custom_httpx.http_handler import HTTPHandler

import snapctx
from snapctx.transport import Transport


def read_log(shard: int) -> str:
    """The log of one shard."""
    return Path(f"logs/{shard}.log").read_text()


shard = {"type": "object", "properties": {"shard": {"type": "integer"}}}
own_tool = {"type": "function", "function": {"name": "read_log", "parameters": shard}}

client = HTTPHandler(client=httpx.Client(transport=Transport(), timeout=600))
tools = [own_tool, snapctx.Compactor.tool("chat")]
run: dict[str, Callable[..., str]] = {"read_log": read_log, "snap_lookup": snapctx.snap_lookup}

messages: list[Any] = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Read the logs, and find the slow query."},
]
while True:
    response = litellm.completion(
        model="openrouter/anthropic/claude-fable-5-2",
        messages=messages,
        tools=tools,
        client=client,
        cache_control_injection_points=[{"location": "message", "index": at} for at in (0, -1)],
    )
    reply = response.choices[0].message
    messages.append(reply.model_dump(exclude_none=True))
    if not reply.tool_calls:
        break
    for call in reply.tool_calls:
        output = run[call.function.name](**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": output})
print(reply.content)
