"""Options and results. Results have the keys that the command prints under `--json`."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

Path = str | os.PathLike[str]
Source = Path | bytes
"""The path of a transcript or a bundle, or a transcript's content."""
Json = Mapping[str, Any] | str | bytes
"""A JSON object, parsed or not."""

Api = Literal["anthropic", "chat", "responses", "gemini"]
Profile = Literal["large", "medium", "balanced", "dense", "classic"]
Role = Literal["user", "command", "answer", "assistant", "call", "result", "context", "summary"]


class Options(TypedDict, total=False):
    """The options of `snap render`. `user_settings` also reads the user's settings file."""

    model: str
    profile: Profile
    frame: str
    images: Literal["auto", "always", "never"]
    tail: int
    budget: int
    format: str
    goal: str
    done: str
    pins: Sequence[str]
    focus: str
    draft: str
    user_settings: bool


class Assumptions(TypedDict, total=False):
    """The assumptions of `snap cost`."""

    requests: int
    cache: Literal["warm", "expired"]
    long_cache: bool
    growth: int
    reply: int
    reading: int
    summary: int
    rework: int


class Loss(TypedDict):
    kind: str
    count: int
    names: NotRequired[list[str]]


class Frame(TypedDict):
    file: str
    width: int
    height: int
    tokens: int
    chars: int
    turns: list[int]


class SourceSize(TypedDict):
    format: str
    turns: int
    user_turns: int
    tool_calls: int
    chars: int


class Tokens(TypedDict):
    as_text: int
    frames: int
    text: int


class ReaderRoom(TypedDict):
    window: int
    route: str
    budget_tokens: int


class WriterProgress(TypedDict):
    seen: int | None
    refused: list[str]


class Manifest(TypedDict):
    version: int
    model: str | None
    profile: Profile
    reader: ReaderRoom | None
    writer: WriterProgress
    history: Literal["frames", "text", "omitted"]
    source: SourceSize
    frames: list[Frame]
    tokens: Tokens
    files_changed: list[str]
    losses: list[Loss]


class Turn(TypedDict):
    turn: int
    role: Role
    tool: NotRequired[str]
    failed: NotRequired[bool]
    text: str


class Line(TypedDict):
    turn: int
    role: Role
    line: int
    matched: bool
    text: str


class CannotDraw(TypedDict):
    cannot_draw: str


Unchanged = Literal["too_early", "held_by_provider", "no_vision", "not_smaller"] | CannotDraw


class Figures(TypedDict):
    api: Api
    unchanged: Unchanged | None
    replaced_messages: int
    is_new_cut: bool
    frames: int
    tokens_before: int
    tokens_after: int
    fixed_tokens: int
    window: int
    losses: list[Loss]
    warning: str | None


class Strategy(TypedDict):
    name: str
    label: str
    frames: int
    tokens: int
    window_share: float
    dollars: float | None
    cumulative: list[float]
    break_even: int | None
    loses: str


class Recommendation(TypedDict):
    choice: Literal["carry_on", "snap", "handoff"]
    reason: str


class Comparison(TypedDict):
    model: str
    window: int
    profile: Profile
    assumptions: Assumptions
    strategies: list[Strategy]
    left_out: list[str]
    recommendation: Recommendation


class Standing(TypedDict):
    line: int
    grade: Literal["evidenced", "stated", "unsupported"]
    kind: str
    claim: str


class Finding(TypedDict):
    line: int | None
    problem: str
    fault: bool
    message: str


class Checked(TypedDict):
    ok: bool
    verdicts: list[Standing]
    findings: list[Finding]
    words: int


class TransportOptions(Options, total=False):
    """A `Compactor`'s options, how many conversations to hold, and who is told of each request."""

    step: int
    keep_thinking: bool
    lean: bool
    conversations: int
    on_request: Callable[[Figures], object]
