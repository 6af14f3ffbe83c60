"""LangChain, over Anthropic's Messages API."""

from pathlib import Path

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic

import snapctx


def read_log(shard: int) -> str:
    """The log of one shard."""
    return Path(f"logs/{shard}.log").read_text()


model = ChatAnthropic(model="claude-fable-5-2", http_client=snapctx.http_client())
agent = create_agent(model, tools=[read_log, snapctx.snap_lookup])

task = {"role": "user", "content": "Read the logs, and find the slow query."}
result = agent.invoke({"messages": [task]}, {"recursion_limit": 400})
print(result["messages"][-1].text)
