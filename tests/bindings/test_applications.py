# SPDX-License-Identifier: LGPL-2.1-or-later
"""Applications that offer tools: exporting, finding them, and the apps module."""

import json
import os
import signal
import sys
from unittest import mock

import support
from gi.repository import Gio
from support import ERAS, GLib, McpGLib

sys.path.append(str(support.SOURCE_ROOT / "tests" / "common"))
from mcp_desktop import session_bus, wait_until


class Applications(support.TestCase):
    def setUp(self):
        self.need("dbus-daemon")
        self.folder = self.make_directory()
        self.session = self.enterContext(session_bus(self.folder))
        self.enterContext(mock.patch.dict(os.environ, self.session.env))

    def install(self, name, implements="org.mcpglib.Server1;"):
        command = f"{sys.executable} {support.HERE}/fixtures/application.py {name}"
        service, desktop = self.folder / f"{name}.service", self.folder / f"{name}.desktop"
        service.write_text(f"[D-BUS Service]\nName={name}\nExec={command}\n")
        desktop.write_text(
            f"[Desktop Entry]\nType=Application\nName=Test\nExec=true\nImplements={implements}\n"
        )
        self.session.install(service, desktop)

    def serve(self, rules=None, **options):
        manifest = {"module": "apps", "settings": {"allow": ["org.example.*"]}, **(rules or {})}
        (self.folder / "apps.json").write_text(json.dumps(manifest))
        return self.connect([support.SERVER, "--plugin", self.folder / "apps.json"], **options)

    def wait_for_tools(self, client, *expected):
        wait_until(lambda: {tool["name"] for tool in client.list_tools()} == set(expected))

    def quit(self, name, pid):
        os.kill(int(pid), signal.SIGTERM)
        wait_until(lambda: not self.session.is_running(name))

    def test_started_by_its_first_call(self):
        self.install("org.example.One")
        self.install("org.example.Plain", implements="")
        self.install("org.other.Two")
        listed = self.run_program(support.CLI, "apps").stdout
        self.assertEqual(listed, "org.example.One\tTest\norg.other.Two\tTest\n")

        client = self.serve()
        self.wait_for_tools(client, "one_pid", "one_greet")
        self.quit("org.example.One", client.call_tool("one_pid").text)
        client.close()

        client = self.serve()
        self.wait_for_tools(client, "one_pid", "one_greet")
        self.assertFalse(self.session.is_running("org.example.One"))
        pid = client.call_tool("one_pid").text
        self.assertEqual(self.connect("org.example.One").call_tool("pid").text, pid)

    def test_installing_and_removing(self):
        client = self.serve()
        self.assertEqual(client.list_tools(), [])
        self.install("org.example.One")
        self.wait_for_tools(client, "one_pid", "one_greet")
        (self.session.data / "applications/org.example.One.desktop").unlink()
        self.wait_for_tools(client)

    def test_a_namesake_lifts_no_rule(self):
        self.install("org.example.One")
        client = self.serve({"confirm": ["one_pid"], "exclude": ["one_greet"]})
        self.wait_for_tools(client, "one_pid")
        self.install("org.example.more.One")
        self.wait_for_tools(client, "org_example_one_pid", "org_example_more_one_pid")
        with self.assertRaisesRegex(McpGLib.ToolError, "confirmation"):
            client.call_tool("org_example_one_pid")

    def test_questions_reach_the_user(self):
        self.install("org.example.One")
        for number, era in enumerate(ERAS, 1):
            client = self.serve(protocol_version=era, on_form=lambda q: {"value": q["message"]})
            self.wait_for_tools(client, "one_pid", "one_greet")
            self.assertEqual(client.call_tool("one_greet").text, f"Who? Where? {number}")

    def test_export_again(self):
        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT
        flags |= Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        address = self.session.env["DBUS_SESSION_BUS_ADDRESS"]
        bus = Gio.DBusConnection.new_for_address_sync(address, flags, None, None)
        Gio.bus_own_name_on_connection(bus, "org.example.Bare", Gio.BusNameOwnerFlags.NONE)
        self.session.wait_for("org.example.Bare")
        server = McpGLib.Server("bare")

        for end in server.unexport, server.close:
            server.export_on_connection(bus, "/org/example/Bare")
            self.connect("org.example.Bare").ping()
            with self.assertRaises(GLib.Error):
                server.export_on_connection(bus, "/org/example/Bare")
            end()
            with self.assertRaisesRegex(GLib.Error, "does not offer"):
                self.connect("org.example.Bare").ping()
