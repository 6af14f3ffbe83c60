"""The installed wheel against the command, whose path is in SNAP."""

import json
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, get_type_hints

import pytest

import snapctx
from snapctx import types

PACKAGE = Path(__file__).parents[1]
SAMPLE = PACKAGE.parents[1] / "fixtures/sample.jsonl"


def snap(*args: object, stdin: bytes = b"") -> bytes:
    command = [os.environ["SNAP"], *map(str, args)]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def sample_frames(_: object = None) -> list[bytes]:
    return snapctx.render(SAMPLE).frames


def assert_has_keys(value: dict[str, Any], declared: type) -> None:
    assert declared.__required_keys__ <= value.keys()


@pytest.fixture
def body() -> dict[str, Any]:
    records = map(json.loads, SAMPLE.read_text("utf-8").splitlines())
    messages = [record["message"] for record in records if "message" in record]
    history = [{"role": message["role"], "content": message["content"]} for message in messages]
    history.append({"role": "user", "content": "Go on."})
    return {"model": "claude-fable-5-2", "max_tokens": 99, "messages": history}


@pytest.mark.parametrize("options", [{}, {"profile": "dense", "frame": "1092x728", "tail": 0}])
def test_frames_equal_the_commands(tmp_path: Path, options: dict[str, Any]) -> None:
    flags = [f"--{name}={value}" for name, value in options.items()]
    manifest = json.loads(snap("render", SAMPLE, "-o", tmp_path / "theirs", "--json", *flags))
    frames = [(tmp_path / "theirs" / frame["file"]).read_bytes() for frame in manifest["frames"]]
    assert len(frames) >= 2
    assert snapctx.render(SAMPLE, **options).frames == frames
    assert snapctx.render(SAMPLE.read_bytes(), **options).frames == frames
    assert snapctx.Bundle.open(tmp_path / "theirs").manifest == manifest

    ours = snapctx.render(str(SAMPLE), output=tmp_path / "ours", **options)
    assert ours.handoff == (tmp_path / "ours/HANDOFF.md").read_text("utf-8")
    assert ours.show("3-5") == json.loads(snap("show", tmp_path / "ours", "3-5", "--json"))


def test_compact_equals_the_commands(body: dict[str, Any]) -> None:
    compactor = snapctx.Compactor()
    compacted = compactor.compact(body)
    assert compacted.figures["frames"] > 0
    assert compacted.request == json.loads(snap("compact", stdin=json.dumps(body).encode()))
    assert "Since Tuesday" in compactor.lookup({"turns": "1"})
    assert "input_schema" in snapctx.Compactor.tool("anthropic")


def test_an_sdk_object_in_the_history_is_taken_as_its_json() -> None:
    class Block:
        def model_dump(self, **_: object) -> dict[str, str]:
            return {"type": "text", "text": "Hi"}

    compacted = snapctx.compact({"messages": [{"role": "user", "content": [Block()]}]})
    assert compacted.request["messages"][0]["content"] == [{"type": "text", "text": "Hi"}]


def test_cost_equals_the_commands() -> None:
    theirs = json.loads(snap("cost", SAMPLE, "--requests", 7, "--cache", "expired", "--json"))
    assert snapctx.cost(SAMPLE, assume={"requests": 7, "cache": "expired"}) == theirs


def test_results_have_the_keys_that_their_types_promise(body: dict[str, Any]) -> None:
    bundle, comparison = snapctx.render(SAMPLE), snapctx.cost(SAMPLE)
    assert_has_keys(bundle.manifest, types.Manifest)
    assert_has_keys(bundle.manifest["frames"][0], types.Frame)
    assert_has_keys(bundle.manifest["source"], types.SourceSize)
    assert_has_keys(bundle.show(1)[0], types.Turn)
    assert_has_keys(bundle.grep("TUESDAY", ignore_case=True)[0], types.Line)
    assert_has_keys(snapctx.compact(body).figures, types.Figures)
    assert_has_keys(comparison, types.Comparison)
    assert_has_keys(comparison["strategies"][0], types.Strategy)
    assert comparison["assumptions"].keys() == get_type_hints(types.Assumptions).keys()


def test_a_draft_is_taken_and_checked_as_the_command_does(tmp_path: Path) -> None:
    draft = '## Verdicts\n- RULED OUT: the disk. [turn 1: "words that nobody ever wrote"]'
    bundle = snapctx.render(SAMPLE, output=tmp_path / "drafted", draft=draft)
    assert len(bundle.manifest["writer"]["refused"]) == 1
    theirs = json.loads(snap("check", tmp_path / "drafted", "--json"))
    assert snapctx.check(tmp_path / "drafted") == theirs
    assert_has_keys(theirs, types.Checked)
    assert not snapctx.check(SAMPLE, handoff=draft)["ok"]


def test_bad_input_names_its_cause() -> None:
    with pytest.raises(snapctx.SnapError, match=r"missing\.jsonl"):
        snapctx.render("missing.jsonl")
    with pytest.raises(snapctx.SnapError, match="unknown field `profil`"):
        snapctx.render(SAMPLE, profil="dense")
    with pytest.raises(snapctx.SnapError, match="requests"):
        snapctx.cost(SAMPLE, assume={"requests": 0})
    with pytest.raises(snapctx.SnapError, match="no turn 9999"):
        snapctx.render(SAMPLE).show(9999)


def test_other_threads_run_during_a_call(tmp_path: Path) -> None:
    # The render waits on the pipe, and only this thread can feed it.
    script = f"""
import concurrent.futures, os, pathlib, snapctx
os.mkfifo("pipe")
rendering = concurrent.futures.ThreadPoolExecutor().submit(snapctx.render, "pipe")
pathlib.Path("pipe").write_bytes(pathlib.Path({str(SAMPLE)!r}).read_bytes())
assert rendering.result().frames
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=120)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_render_while_their_parent_does(start: str) -> None:
    frames = sample_frames()
    with ThreadPoolExecutor(2) as threads:
        in_threads = threads.map(sample_frames, range(8))
        with multiprocessing.get_context(start).Pool(2) as workers:
            assert workers.map_async(sample_frames, range(4)).get(timeout=120) == [frames] * 4
            with pytest.raises(snapctx.SnapError):
                workers.apply_async(snapctx.cost, ["missing.jsonl"]).get(timeout=120)
        assert list(in_threads) == [frames] * 8


def test_the_example_runs() -> None:
    # -P keeps the script's folder, and so the checkout's own package, off the module path.
    printed = subprocess.check_output([sys.executable, "-P", PACKAGE / "example.py", SAMPLE])
    assert b"dlv_5e0c71b8" in printed
