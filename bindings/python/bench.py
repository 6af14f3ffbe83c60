"""Prints the best time of each call, in milliseconds: python bench.py TRANSCRIPT REQUEST RUNS"""

import json
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import snapctx

MODEL = "claude-fable-5-2"

transcript, request, runs = sys.argv[1], Path(sys.argv[2]).read_bytes(), int(sys.argv[3])
bundle = snapctx.render(transcript, model=MODEL)
calls: dict[str, Callable[[], object]] = {
    "render": lambda: snapctx.render(transcript, model=MODEL).frames,
    "compact": lambda: snapctx.compact(request, model=MODEL),
    "cost": lambda: snapctx.cost(transcript, model=MODEL),
    "grep": lambda: bundle.grep("error"),
}
best = {name: min(timeit.repeat(call, number=1, repeat=runs)) * 1e3 for name, call in calls.items()}
print(json.dumps(best))
