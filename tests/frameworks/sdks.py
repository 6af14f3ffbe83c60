"""One of the providers' own SDKs in a tool loop: python sdks.py anthropic|openai|gemini"""

import json
import sys
from pathlib import Path
from typing import Any

import snapctx

TASK = "Read the logs, and find the slow query."


def read_log(shard: int) -> str:
    """The log of one shard."""
    return Path(f"logs/{shard}.log").read_text()


def with_anthropic() -> str:
    from anthropic import Anthropic, beta_tool

    runner = Anthropic(http_client=snapctx.http_client()).beta.messages.tool_runner(
        model="claude-fable-5-2",
        max_tokens=4096,
        thinking={"type": "adaptive"},
        tools=[beta_tool(read_log), beta_tool(snapctx.snap_lookup)],
        messages=[{"role": "user", "content": TASK}],
        stream=True,
        thread=False,
    )
    return "".join(block.text for block in runner.until_done().content if block.type == "text")


def with_openai() -> str:
    from openai import OpenAI

    client = OpenAI(http_client=snapctx.http_client())
    tools: list[Any] = [snapctx.Compactor.tool("chat")]
    messages: list[Any] = [{"role": "user", "content": TASK}]
    while True:
        response = client.chat.completions.create(model="gpt-5.5", messages=messages, tools=tools)
        reply = response.choices[0].message
        if not reply.tool_calls:
            return reply.content or ""
        call: Any = reply.tool_calls[0]
        run: Any = snapctx.snap_lookup if call.function.name == "snap_lookup" else read_log
        output = run(**json.loads(call.function.arguments))
        messages += [reply.to_dict(), {"role": "tool", "tool_call_id": call.id, "content": output}]


def with_gemini() -> str:
    from google.genai import Client, types

    client = Client(http_options=types.HttpOptions(httpx_client=snapctx.http_client()))
    config = types.GenerateContentConfig(
        tools=[read_log, snapctx.snap_lookup],
        automatic_function_calling=types.AutomaticFunctionCallingConfig(maximum_remote_calls=200),
    )
    return (
        client.chats.create(model="gemini-3.8-flash", config=config).send_message(TASK).text or ""
    )


print({"anthropic": with_anthropic, "openai": with_openai, "gemini": with_gemini}[sys.argv[1]]())
