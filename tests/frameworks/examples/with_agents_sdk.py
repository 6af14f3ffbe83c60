"""The OpenAI Agents SDK, over the Responses API."""

from pathlib import Path

from agents import Agent, Runner, function_tool, set_default_openai_client
from openai import AsyncOpenAI

import snapctx


@function_tool
def read_log(shard: int) -> str:
    """The log of one shard."""
    return Path(f"logs/{shard}.log").read_text()


set_default_openai_client(AsyncOpenAI(http_client=snapctx.async_http_client()))
agent = Agent(name="dba", model="gpt-5.6-sol", tools=[read_log, function_tool(snapctx.snap_lookup)])

result = Runner.run_sync(agent, "Read the logs, and find the slow query.", max_turns=200)
print(result.final_output)
