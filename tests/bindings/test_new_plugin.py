# SPDX-License-Identifier: LGPL-2.1-or-later
"""What mcp-glib new-plugin writes has to work as it is, with the commands that it prints."""

import os

import support
from support import CLI


class NewPlugin(support.TestCase):
    def check(self, language: str, name: str) -> None:
        parent = self.make_directory() / "my plugins"
        done = self.run_program(CLI, "new-plugin", name, "--language", language, "-C", parent)
        commands = [line for line in done.stdout.splitlines() if line.startswith("  ")]

        env = support.get_compiler_environment()
        env["PATH"] = os.pathsep.join([os.path.dirname(CLI), env["PATH"]])
        done = self.run_program("sh", "-c", " && ".join(commands), env=env)
        self.assertEqual(done.stdout.splitlines()[-1], "Hello, World!")
        self.assertNotRegex(done.stdout + done.stderr, "warning:|WARNING")

    def test_c(self) -> None:
        self.check("c", "test")

    def test_python(self) -> None:
        self.check("python", "my-tools")

    def test_js(self) -> None:
        self.need("gjs")
        self.check("js", "my-tools")

    def test_bad_usage_writes_nothing(self) -> None:
        directory = self.make_directory()
        for arguments in (["../up"], ["a b"], ["1st"], ["a\n"], [""], [], ["a", "-l", "cobol"]):
            self.run_program(CLI, "new-plugin", *arguments, cwd=directory, status=2)
        self.assertEqual(list(directory.iterdir()), [])

    def test_existing_folder_is_left_alone(self) -> None:
        directory = self.make_directory()
        (directory / "mine").mkdir()
        done = self.run_program(CLI, "new-plugin", "mine", cwd=directory, status=1)
        self.assertIn("exists", done.stderr)
        self.assertEqual(list((directory / "mine").iterdir()), [])
