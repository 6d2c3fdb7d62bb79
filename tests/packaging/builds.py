# SPDX-License-Identifier: LGPL-2.1-or-later
"""A scratch folder outside the checkout, and what the packaging tests do there."""

import atexit
import functools
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from mcp_tap import SOURCE, run

T = TypeVar("T")

WORK = Path(tempfile.mkdtemp(prefix="mcp-glib-packaging-")).resolve()
MODULES = {
    "diagnostics",
    "postgres",
    *re.findall(r"'module_(\w+)'", (SOURCE / "meson_options.txt").read_text()),
}
QUICK = ["-Dbuildtype=plain", "-Dtests=false"]

atexit.register(shutil.rmtree, WORK)

# Nothing of the outer build may help, and nothing of the user's may be loaded.
for variable in ("LD_LIBRARY_PATH", "GI_TYPELIB_PATH", "GJS_PATH", "PYTHONPATH", "MALLOC_PERTURB_"):
    os.environ.pop(variable, None)
for variable in ("CONFIG_HOME", "CONFIG_DIRS", "DATA_HOME", "STATE_HOME"):
    os.environ[f"XDG_{variable}"] = str(WORK / "xdg" / variable.lower())

# With these, ccache serves one build from another although their folders differ.
os.environ.update(TMPDIR=str(WORK), CCACHE_BASEDIR=str(WORK), CCACHE_NOHASHDIR="1")


def once(step: Callable[[], T]) -> Callable[[], T]:
    """Shares a step between cases. If it fails, so do they, without another try."""

    @functools.cache
    def attempt() -> T | Exception:
        try:
            return step()
        except Exception as error:
            return error

    def get() -> T:
        if isinstance(outcome := attempt(), Exception):
            raise outcome
        return outcome

    return get


@once
def repository() -> Path:
    """A Git repository with the tree as it is now, committed or not."""
    path = WORK / "repository"
    run("bash", "-c", '. "$0"; copy_sources "$1"', SOURCE / "build-aux/common.sh", path)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run("git", *author, "commit", "--quiet", "--no-gpg-sign", "--message=Test", cwd=path)
    return path


def install_plan(build: Path) -> list[Path]:
    return list(map(Path, json.loads(run("meson", "introspect", "--installed", build)).values()))


def call(
    cli: Path, tool: str, *rest: str | Path, env: Mapping[str, str | Path] | None = None
) -> str:
    return run(cli, "call", tool, *rest, env=env, cwd=WORK).strip()


def check_main_job(server: Path, env: Mapping[str, str | Path] | None = None) -> None:
    """A stuck command, a ping behind it, a flood and a filter: each gets its answer."""
    session = (SOURCE / "examples/session.jsonl").read_text()
    output = run(server, "--allow-shell", stdin=session, env=env, cwd=WORK)
    results: dict[str, Any] = {
        reply["id"]: reply["result"]
        for reply in map(json.loads, output.splitlines())
        if "id" in reply
    }

    assert list(results).index("ping") < list(results).index("stuck"), list(results)
    assert results["stuck"]["structuredContent"]["error"] == "timeout", results["stuck"]
    assert results["huge"]["structuredContent"]["stdout"].endswith("the end\n")
    assert results["sort"]["structuredContent"]["stdout"] == "apple\nfig\npear\n"
