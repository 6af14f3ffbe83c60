"""Renders a session and looks a value up: python example.py ../../fixtures/sample.jsonl"""

import sys

import snapctx

bundle = snapctx.render(sys.argv[1])
tokens = bundle.manifest["tokens"]
print(f"{len(bundle.frames)} frames: {tokens['as_text']} tokens became", end=" ")
print(tokens["frames"] + tokens["text"])

message = bundle.message("anthropic")
print(f"one {message['role']} message of {len(message['content'])} blocks opens the next session")

for line in bundle.grep("no stored body for"):
    print(f"turn {line['turn']}: {line['text']}")
