# SPDX-License-Identifier: LGPL-2.1-or-later
"""The inspector and the example assistant, against server-everything."""

import json
import os
import signal
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from mcp_heavy import LISTING_SERVER
from mcp_tap import SOURCE, collect, main, need_tool
from mcp_wire import failure_of, recorder, serve
from person import Person
from shell import BUILD, SERVER, gnome_shell, leave_the_network


@contextmanager
def use(*argv, server=None):
    """Runs a program whose last argument is a host's file."""
    command = ["-c", 'echo $$ >"$0"; exec "$1"', str(shell.home / "pid")]
    server = server or {"command": "sh", "args": [*command, need_tool("server-everything")]}
    (shell.home / "mcp.json").write_text(json.dumps({"mcpServers": {"everything": server}}))

    shell.env["G_DEBUG"] = "fatal-criticals"
    process = shell.start(*argv, shell.home / "mcp.json")
    del shell.env["G_DEBUG"]
    try:
        yield Person(shell, process)
    finally:
        process.kill()


def crash_the_server():
    os.kill(int((shell.home / "pid").read_text()), signal.SIGKILL)


def assert_no_tool_can_answer(application):
    manifest = {"module": "desktop", "settings": {"allow": ["ui"], "ui_applications": ["*"]}}
    with serve(SERVER, shell.home, {"desktop": manifest}, env=shell.env) as client:
        assert failure_of(client.call("ui_snapshot", application=application)).startswith("denied")


def test_inspector():
    def open_tool(name, page):
        user.type("Search", name, "entry")
        user.choose(name, page)

    with use(BUILD / "inspector/mcp-glib-inspector") as user:
        user.choose("echo", "Echoes back")
        user.type("message", "<b>Hi</b> & bye")
        user.press("Run")
        user.find("Echo: <b>Hi</b> & bye")
        user.find("Took ")
        shell.photograph("inspector")
        assert_no_tool_can_answer("mcp-glib-inspector")

        open_tool("tiny-image", "tiny MCP logo")
        user.press("Run")
        user.find("An image from the server")
        shell.photograph("inspector-image")

        open_tool("trigger-elicitation-request", "Request from the Server")
        user.press("Run")
        user.find("Question From “everything”")
        shell.photograph("question")
        user.press("Decline")
        user.find("User declined")

        open_tool("long-running", "Demonstrates a long")
        user.type("duration", "600")
        user.press("Run")
        user.find("Running…")
        shell.photograph("inspector-running")
        user.press("Cancel")
        user.find("Cancelled")

        user.press("Run")
        user.find("Running…")
        crash_the_server()
        user.find("Failed after")
        user.press("Servers")
        user.find("Ready")
        shell.photograph("servers")


def test_inspector_resources_prompts_and_log():
    with use(BUILD / "inspector/mcp-glib-inspector") as user:
        user.find("echo", "label")
        user.press("Resources")
        user.choose("architecture.md", "Static document")
        user.press("Run")
        user.find("# Everything Server")
        shell.photograph("inspector-resource")

        user.press("Prompts")
        user.choose("args-prompt", "A prompt with two")
        user.type("city", "Köln")
        user.press("Run")
        user.find("weather in Köln")
        user.press("Server Log")
        assert "Starting default" in user.read("Log")
        shell.photograph("inspector-prompt")


def test_inspector_with_a_thousand_tools():
    listing = {"command": sys.executable, "args": ["-c", LISTING_SERVER, "1000"]}
    with use(BUILD / "inspector/mcp-glib-inspector", server=listing) as user:
        user.find("t1", "label")
        # Only the rows near the screen are widgets.
        assert sum(role == "list item" for _, role, _ in user.look()) < 300
        user.type("Search", "t999", "entry")
        user.find("t999", "label")


def play_model(request):
    """Calls the tool that the user names, and then repeats what it said."""
    body = json.loads(request.body)
    last = body["messages"][-1]
    if last["role"] == "tool":
        message = {"content": f"The tool said: {last['content']}"}
    else:
        name, _, arguments = last["content"].partition(" ")
        (name,) = [
            t["function"]["name"] for t in body["tools"] if t["function"]["name"].endswith(name)
        ]
        call = {"id": "1", "function": {"name": name, "arguments": arguments}}
        message = {"tool_calls": [call]}

    reply = {"choices": [{"message": {"role": "assistant", **message}}]}
    return 200, {"Content-Type": "application/json"}, json.dumps(reply).encode()


def test_assistant():
    def say(text, answer):
        user.type("Message", text)
        user.press("Send")
        user.find("Allow “")
        shell.photograph("approval")
        assert_no_tool_can_answer("org.example.Assistant")
        user.press(answer)

    program = SOURCE / "examples/assistant/assistant.py"
    with recorder(play_model) as (url, _), use(sys.executable, program, url, "scripted") as user:
        say('echo {"message": "no"}', "Deny")
        user.find("The tool said: Failed")

        say("trigger-elicitation-request {}", "Allow")
        user.find("Question From “everything”")
        user.type("String (required)", "Ada")
        user.press("Continue")
        user.find("Name: Ada")

        crash_the_server()
        say('get-sum {"a": 2, "b": 40}', "Allow")
        user.find("The sum of 2 and 40 is 42")
        shell.photograph("assistant")


leave_the_network()
with (
    tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    gnome_shell(Path(folder)) as shell,
):
    sys.exit(main(collect(globals()), sys.argv[1:]))
