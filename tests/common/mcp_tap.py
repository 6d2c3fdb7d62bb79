# SPDX-License-Identifier: LGPL-2.1-or-later
"""For the tests that drive builds and programs from Python: TAP output, and running commands."""

import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]

Case = tuple[str, Callable[[], None]]


class Skip(Exception):
    """The case cannot run here."""


def require(program: str) -> None:
    """Skips the case if the program is missing, or fails it in CI."""
    if shutil.which(program) is None:
        assert os.environ.get("CI") != "true", f"{program} is not installed"
        raise Skip(f"{program} is not installed")


def need_tool(name: str) -> str:
    """The path of a program that build-aux/install-tools provides."""
    path = str(Path(os.environ.get("MCP_TEST_TOOLS", SOURCE / "_build-tools")) / "bin" / name)
    require(path)
    return path


def run(
    *argv: str | Path,
    env: Mapping[str, str | Path] | None = None,
    cwd: Path | None = None,
    stdin: str = "",
    status: int = 0,
) -> str:
    """Returns the standard output of a command that ends with that status. env is added to ours."""
    done = subprocess.run(
        argv,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == status, (
        f"{' '.join(map(str, argv))} ended with status {done.returncode}:\n"
        f"{done.stdout[-6000:]}{done.stderr[-6000:]}"
    )
    return done.stdout


def german(scratch: Path) -> dict[str, str]:
    """The variables for a German locale, which is compiled into that folder."""
    name = "de_DE.UTF-8"
    if not (scratch / name).exists():
        require("localedef")
        run("localedef", "--inputfile=de_DE", "--charmap=UTF-8", scratch / name)
    return {"LOCPATH": str(scratch), "LC_ALL": name, "LANGUAGE": ""}


def collect(namespace: Mapping[str, Any]) -> list[Case]:
    """The test_*() functions of a module, in their order."""
    return [
        (name.removeprefix("test_").replace("_", "-"), function)
        for name, function in namespace.items()
        if name.startswith("test_")
    ]


def collect_with_folders(namespace: Mapping[str, Any]) -> list[Case]:
    """The same, for functions that take an empty folder."""

    def run_in_folder(function: Callable[..., None]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            function(Path(folder).resolve())

    return [(name, partial(run_in_folder, function)) for name, function in collect(namespace)]


def main(cases: Iterable[Case], only: Iterable[str] = ()) -> int:
    """Runs the cases, or those whose names contain one of the words."""
    words = list(only) or [""]
    chosen = [case for case in cases if any(word in case[0] for word in words)]
    status = 0

    print(f"1..{len(chosen)}")
    for number, (name, function) in enumerate(chosen, 1):
        try:
            function()
            print(f"ok {number} {name}", flush=True)
        except Skip as reason:
            print(f"ok {number} {name} # SKIP {reason}", flush=True)
        except Exception as error:
            print(f"not ok {number} {name}", flush=True)
            place = traceback.format_tb(error.__traceback__)[-1]
            print(f"{name}: {type(error).__name__}: {error}\n{place}", file=sys.stderr)
            status = 1
    return status
