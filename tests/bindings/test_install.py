# SPDX-License-Identifier: LGPL-2.1-or-later
"""The layers have to be found where Meson installs them."""

import json
import shutil
import site
import sys
from pathlib import Path

import support

OVERRIDES = support.SOURCE_ROOT / "libmcp-glib" / "overrides"


class Install(support.TestCase):
    def stage(self, suffix: str) -> Path:
        """Copies a folder of ours as `meson install` would, without building everything else."""
        root = self.make_directory()
        plan = json.loads((support.BUILD_ROOT / "meson-info/intro-installed.json").read_text())
        source = OVERRIDES / suffix
        return Path(shutil.copytree(source, root / plan[str(source)].lstrip("/")))

    def check(self, argv: list[str], **env: str) -> None:
        client = self.connect(argv, env={"PYTHONPATH": "", "GJS_PATH": "", **env})
        self.assertEqual(client.call_tool("add", {"a": 1}).data, {"total": 11})

    def test_python_finds_the_override(self) -> None:
        site_dir = self.stage("python/gi/overrides/McpGLib").parents[2]
        self.check(support.PYTHON_FIXTURE, PYTHONPATH=str(site_dir))

    def test_site_directory_is_one_that_python_searches(self) -> None:
        for prefix in {sys.prefix, "/usr/local"} if sys.prefix == "/usr" else {sys.prefix}:
            done = self.run_program(
                sys.executable, support.SOURCE_ROOT / "build-aux/find-site-dir.py", prefix
            )
            self.assertIn(done.stdout.strip(), site.getsitepackages())
            self.assertTrue(done.stdout.startswith(f"{prefix}/lib"), done.stdout)

    def test_gjs_finds_the_module(self) -> None:
        staged = self.stage("gjs")
        data_dir = next(each for each in (staged, *staged.parents) if each.name == "gjs-1.0").parent
        self.check(support.GJS_FIXTURE, XDG_DATA_DIRS=str(data_dir))
