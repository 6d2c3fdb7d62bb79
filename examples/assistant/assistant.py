#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""A chat window for any OpenAI-compatible endpoint, whose model uses the tools of MCP servers.

Usage: assistant.py BASE_URL MODEL MCP_JSON. The key, if one is needed, is in OPENAI_API_KEY.
"""

import asyncio
import json
import os
import sys
import urllib.request
from typing import Any

import gi
import mcp_glib

gi.require_versions({"Adw": "1", "Gtk": "4.0", "McpGLibAdw": "1"})
from gi.repository import Adw, GLib, Gtk, McpGLibAdw

MAX_ROUNDS = 20

Message = dict[str, Any]


def complete(messages: list[Message], tools: list[Message]) -> Message:
    """Asks the model for its next message. This blocks."""
    functions = [
        {
            "name": tool["name"],
            "description": tool.get("description", ""),
            "parameters": tool["inputSchema"],
        }
        for tool in tools
    ]
    body = {"model": sys.argv[2], "messages": messages}
    if functions:
        body["tools"] = [{"type": "function", "function": each} for each in functions]

    request = urllib.request.Request(f"{sys.argv[1]}/chat/completions", json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    request.add_unredirected_header("Authorization", f"Bearer {os.getenv('OPENAI_API_KEY', '')}")
    with urllib.request.urlopen(request, timeout=300) as response:
        message: Message = json.load(response)["choices"][0]["message"]
    return message


def scroll_to_end(bar: Any) -> None:
    # A value that is set during a layout is not drawn.
    GLib.idle_add(bar.set_value, bar.get_upper())


class Chat(Adw.ApplicationWindow):
    def __init__(self, application: Any) -> None:
        super().__init__(application=application, title="Assistant")
        self.messages: list[Message] = []
        self.build()

        state = os.path.join(GLib.get_user_state_dir(), "assistant")
        self.host = mcp_glib.Host(sys.argv[3], state_directory=state)
        McpGLibAdw.attach(self.host, self)

    async def converse(self, text: str) -> None:
        self.messages.append({"role": "user", "content": text})
        await self.host.wait(10)
        for _ in range(MAX_ROUNDS):
            message = await asyncio.to_thread(complete, self.messages, self.host.list_tools())
            self.messages.append(message)
            self.say(message.get("content"))
            if not message.get("tool_calls"):
                return
            for call in message["tool_calls"]:
                answer = await self.use_tool(**call["function"])
                self.messages.append(
                    {"role": "tool", "tool_call_id": call["id"], "content": answer}
                )

    async def use_tool(self, name: str, arguments: str) -> str:
        self.say(f"Using {name}", "dim-label", "caption")
        try:
            return (await self.host.call_tool(name, json.loads(arguments or "{}"))).text
        except (mcp_glib.ToolError, json.JSONDecodeError) as error:
            return f"Failed: {error}"

    def show_servers(self, _button: Any) -> None:
        window = Adw.PreferencesWindow(transient_for=self, title="Servers", search_enabled=False)
        window.add(McpGLibAdw.ServersPage.new(self.host))
        window.present()

    async def send(self) -> None:
        text = self.entry.get_text()
        self.entry.set_text("")
        self.say(text, "heading")
        self.button.set_sensitive(False)
        try:
            await self.converse(text)
        except (OSError, ValueError, LookupError) as error:
            self.say(f"The model did not answer: {error}", "error")
        finally:
            self.button.set_sensitive(True)

    def say(self, text: str | None, *style: str) -> None:
        if text:
            label = Gtk.Label(label=text, xalign=0, wrap=True, wrap_mode="word-char")
            label.set_css_classes(style)
            self.lines.append(label)

    def build(self) -> None:
        margins = {f"margin_{side}": 12 for side in ("start", "end", "top", "bottom")}
        servers = Gtk.Button(label="_Servers", use_underline=True)
        servers.connect("clicked", self.show_servers)
        header = Adw.HeaderBar()
        header.pack_start(servers)

        self.lines = Gtk.Box(orientation="vertical", spacing=12, **margins)
        history = Gtk.ScrolledWindow(child=self.lines, vexpand=True, hscrollbar_policy="never")
        history.get_vadjustment().connect("changed", scroll_to_end)

        self.entry = Gtk.Entry(hexpand=True, activates_default=True, placeholder_text="Message")
        self.entry.update_property([Gtk.AccessibleProperty.LABEL], ["Message"])
        self.button = Gtk.Button(label="Send", css_classes=["suggested-action"])
        self.button.connect("clicked", lambda _: mcp_glib.spawn(self.send()))
        bottom = Gtk.Box(spacing=6, **margins)
        bottom.append(self.entry)
        bottom.append(self.button)

        content = Gtk.Box(orientation="vertical")
        for part in header, history, bottom:
            content.append(part)
        self.set_content(content)
        self.set_default_widget(self.button)
        self.set_default_size(560, 620)


if len(sys.argv) != 4:
    sys.exit(__doc__)

application = Adw.Application(application_id="org.example.Assistant")
application.connect("activate", lambda _: Chat(application).present())
sys.exit(application.run(None))
