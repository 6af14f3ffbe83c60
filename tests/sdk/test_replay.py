"""The official SDKs send what `snap compact` returns, over a conversation of 200 requests."""

import json
import os
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

import anthropic
import openai
import pytest

from provider import BINDING_MODEL, Json, Provider, call_ids_of

REQUESTS = 200
OLDER_CLAUDE = "claude-opus-4-8"
GPT = "gpt-5.6-sol"


@pytest.fixture
def provider() -> Iterator[Provider]:
    with Provider() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def log(call_id: str) -> str:
    return "".join(f"{call_id} read {row * 7919} rows in {row} ms, no index\n" for row in range(40))


class Agent:
    """A harness: it keeps the original history, and adds each reply with its results."""

    def __init__(self, api: str, model: str, provider: Provider) -> None:
        self.api, self.provider = api, provider
        self.key = "input" if api == "responses" else "messages"
        self.history: list[Json] = [{"role": "user", "content": "Find the slow query."}]
        self.request: Json = {"model": model, self.key: self.history}
        if api == "anthropic":
            self.request |= {"max_tokens": 4096, "system": "Be brief."}
        else:
            self.history.insert(0, {"role": "developer", "content": "Be brief."})
        self.claude = anthropic.Anthropic(base_url=provider.url, api_key="dummy", max_retries=0)
        self.gpt = openai.OpenAI(base_url=f"{provider.url}/v1", api_key="dummy", max_retries=0)

    def send(self, request: Json) -> list[Json]:
        if self.api == "anthropic":
            content = self.claude.messages.create(**request).content
            return [{"role": "assistant", "content": [block.to_dict() for block in content]}]
        if self.api == "chat":
            return [self.gpt.chat.completions.create(**request).choices[0].message.to_dict()]
        return [item.to_dict() for item in self.gpt.responses.create(**request).output]

    def step(self, request: Json) -> None:
        self.history += self.send(request)
        ids = call_ids_of(self.provider.accepted)
        if not ids:
            self.history.append({"role": "user", "content": "Try the next shard."})
        elif self.api == "anthropic":
            results = [{"type": "tool_result", "tool_use_id": i, "content": log(i)} for i in ids]
            self.history.append({"role": "user", "content": results})
        elif self.api == "chat":
            self.history += [{"role": "tool", "tool_call_id": i, "content": log(i)} for i in ids]
        else:
            kind = "function_call_output"
            self.history += [{"type": kind, "call_id": i, "output": log(i)} for i in ids]


def compact(request: Json, flags: list[str], home: Path) -> Json:
    command = [os.environ["SNAP"], "compact", "--json", *flags]
    body = json.dumps(request).encode()
    printed = subprocess.check_output(command, input=body, env={"HOME": str(home)})
    compacted: Json = json.loads(printed)
    return compacted


@pytest.mark.parametrize(
    ("api", "model", "flags"),
    [
        ("anthropic", BINDING_MODEL, []),
        ("anthropic", BINDING_MODEL, ["--keep-thinking"]),
        ("anthropic", OLDER_CLAUDE, []),
        ("chat", GPT, []),
        ("responses", GPT, []),
    ],
)
def test_each_request_extends_the_one_before_except_at_a_few_cuts(
    api: str, model: str, flags: list[str], provider: Provider, tmp_path: Path
) -> None:
    agent = Agent(api, model, provider)
    before, replaced, cuts = "", 0, 0
    for _ in range(REQUESTS):
        compacted = compact(agent.request, flags, tmp_path)
        agent.step(compacted["request"])
        assert provider.last_request == compacted["request"]
        received = json.dumps(provider.last_request[agent.key]).removesuffix("]")
        figures = compacted["figures"]
        is_cut = figures["replaced_messages"] != replaced
        assert received.startswith(before) != is_cut
        before, replaced, cuts = received, figures["replaced_messages"], cuts + is_cut
    print(
        f"\n{api} {model} {' '.join(flags)}: {cuts} cuts in {REQUESTS} requests; the last has "
        f"{figures['frames']} frames, {figures['tokens_before']} -> {figures['tokens_after']} tokens"
    )
    assert 1 <= cuts <= REQUESTS // 10
    assert figures["tokens_after"] < figures["tokens_before"]


@pytest.mark.parametrize(
    ("api", "model", "removed", "rule"),
    [
        ("anthropic", OLDER_CLAUDE, slice(1, 2), "do not pair"),
        ("anthropic", OLDER_CLAUDE, slice(1, 3), "lacks its thinking"),
        ("anthropic", BINDING_MODEL, slice(1, 3), "bound to another history"),
        ("chat", GPT, slice(2, 3), "has no call"),
        ("responses", GPT, slice(2, 3), "lost its reasoning"),
        ("responses", GPT, slice(4, 5), "do not pair"),
    ],
)
def test_the_provider_refuses_a_careless_cut(
    api: str, model: str, removed: slice, rule: str, provider: Provider
) -> None:
    agent = Agent(api, model, provider)
    for _ in range(3):
        agent.step(agent.request)
    del agent.history[removed]
    with pytest.raises((anthropic.BadRequestError, openai.BadRequestError), match=rule):
        agent.send(agent.request)
