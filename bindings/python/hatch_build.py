"""Puts the native module and the command in the wheel.

They come from the folder that SNAP_BUILT names, or else from a release build that is made here.
"""

import json
import os
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OLDEST_MACOS = "11.0"

# Cargo's name for the module, and Python's.
MODULES = {
    "darwin": ("libsnapctx_python.dylib", "_native.abi3.so"),
    "win32": ("snapctx_python.dll", "_native.pyd"),
}
ELF_MODULE = ("libsnapctx_python.so", "_native.abi3.so")


def build(root: str) -> Path:
    """Gives the folder that cargo built into."""
    command = ["cargo", "build", "--locked", "--release", "-p", "snapctx", "-p", "snapctx-python"]
    variables = {
        "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS,
        "PYO3_BUILD_EXTENSION_MODULE": "1",
        "PYO3_PYTHON": sys.executable,
    }
    try:
        report = subprocess.check_output(
            [*command, "--message-format=json-render-diagnostics"],
            cwd=root,
            env=os.environ | variables,
        )
    except FileNotFoundError:
        sys.exit("Building snapctx from source needs Rust, and cargo is not on PATH.")
    programs = (json.loads(line).get("executable") for line in report.splitlines())
    return Path(next(filter(None, programs))).parent


def platform_tag() -> str:
    # Python's own tag on macOS may promise both architectures.
    if sys.platform == "darwin":
        tag = f"macosx-{OLDEST_MACOS}-{platform.machine()}"
    else:
        tag = sysconfig.get_platform()
    return tag.replace("-", "_").replace(".", "_")


# Its type parameters differ between releases of hatchling.
class NativeFiles(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        built = Path(os.environ.get("SNAP_BUILT") or build(self.root))
        library, module = MODULES.get(sys.platform, ELF_MODULE)
        build_data["force_include"][str(built / library)] = f"snapctx/{module}"
        suffix = ".exe" if sys.platform == "win32" else ""
        for program, script in [("snap", "snap"), ("snap-alias", "snapctx")]:
            build_data["shared_scripts"][str(built / (program + suffix))] = script + suffix
        build_data["pure_python"] = False
        build_data["tag"] = f"cp311-abi3-{platform_tag()}"
