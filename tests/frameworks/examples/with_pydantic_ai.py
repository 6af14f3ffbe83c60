"""Pydantic AI, over Gemini's API."""

from pathlib import Path

from pydantic_ai import Agent, UsageLimits
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

import snapctx


def read_log(shard: int) -> str:
    """The log of one shard."""
    return Path(f"logs/{shard}.log").read_text()


provider = GoogleProvider(http_client=snapctx.async_http_client())
model = GoogleModel("gemini-3.8-flash", provider=provider)
agent = Agent(model, tools=[read_log, snapctx.snap_lookup])

limits = UsageLimits(request_limit=200)
print(agent.run_sync("Read the logs, and find the slow query.", usage_limits=limits).output)
