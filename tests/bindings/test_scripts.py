# SPDX-License-Identifier: LGPL-2.1-or-later
"""NAME.mcp.py and NAME.mcp.js as plugins."""

import contextlib

import support
from support import GLib

PYTHON = '''from os.path import join

def _helper(): ...

def greet(name: str) -> str:
    """Greets"""
    print("noise")
    return f"WORD {name}"

def die() -> None:
    import os; os._exit(1)
'''
JAVASCRIPT = """import System from 'system';

export const unit = 'no tool';
export const greet = { input: { name: 'string' }, run: ({ name }) => `WORD ${name}` };

export function die() {
  System.exit(1);
}
"""
# A server finds the bindings by itself.
BARE = ["env", "-u", "PYTHONPATH", "-u", "GJS_PATH", "-u", "GI_TYPELIB_PATH"]


class Scripts(support.TestCase):
    def check(self, name, source):
        folder = self.make_directory()
        script = folder / name
        script.write_text(source.replace("WORD", "Hello"))
        (folder / "json.py").write_text("raise SystemExit('a neighbour was run')")
        client = self.connect([*BARE, support.SERVER, "--plugin-dir", folder, "--no-call-log"])
        log = []
        client.raw.connect("stderr-line", lambda _, line: log.append(line))

        def greet():
            with contextlib.suppress(GLib.Error):
                return client.call_tool("greet", {"name": "Ann"}, check=False).text

        while greet() is None:
            self.assertEqual([line for line in log if "not loaded" in line], [])
        self.assertEqual({tool["name"] for tool in client.list_tools()}, {"greet", "die"})
        self.assertEqual(greet(), "Hello Ann")

        script.write_text(source + ")(\n")
        line = source.count("\n") + 1
        self.wait_until(lambda: any(f"{script}:{line}: SyntaxError" in each for each in log))
        self.assertTrue(client.call_tool("die", check=False).is_error)
        self.assertEqual(greet(), "Hello Ann")

        script.write_text(source.replace("WORD", "Hi"))
        self.wait_until(lambda: any("Loaded" in each for each in log))
        self.assertEqual(greet(), "Hi Ann")

    def test_python(self):
        self.check("a.mcp.py", PYTHON)

    def test_javascript(self):
        self.need("gjs")
        self.check("a.mcp.js", JAVASCRIPT)

    def test_script_that_others_can_change_is_not_run(self):
        script = self.make_directory() / "a.mcp.py"
        script.write_text(PYTHON)
        script.chmod(0o666)
        done = self.run_program(support.SERVER, "--check", "--plugin-dir", script.parent, status=1)
        self.assertIn("Tools: 0", done.stdout)
