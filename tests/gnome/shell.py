# SPDX-License-Identifier: LGPL-2.1-or-later
"""A real GNOME Shell without a screen, in a session and a network of its own."""

import base64
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from mcp_desktop import Session, wait_until
from mcp_tap import require, run
from mcp_wire import serve

BUILD = Path(os.environ["MCP_BUILD_ROOT"])
SERVER = BUILD / "server/mcp-glib-server"
SERVICES = [
    "ca.desrt.dconf",
    "org.a11y.Bus",
    "org.freedesktop.impl.portal.PermissionStore",
    "org.freedesktop.impl.portal.desktop.gnome",
    "org.freedesktop.impl.portal.desktop.gtk",
    "org.freedesktop.portal.Desktop",
    "org.gnome.Nautilus",
    "org.gnome.TextEditor",
    "org.gnome.gedit",
]
SETTINGS = [
    ("org.gnome.desktop.interface", "enable-animations", "false"),
    ("org.gnome.desktop.interface", "toolkit-accessibility", "true"),
    ("org.gnome.desktop.notifications", "show-banners", "false"),
    ("org.gnome.desktop.session", "idle-delay", "0"),
    ("org.gnome.shell", "welcome-dialog-last-shown-version", "'999'"),
]


def leave_the_network():
    """Runs this program again with only loopback, since Calculator fetches exchange rates."""
    if "MCP_TEST_OFFLINE" in os.environ:
        run("ip", "link", "set", "lo", "up")
        return

    os.environ["MCP_TEST_OFFLINE"] = "1"
    as_user = [] if os.geteuid() == 0 else ["--map-root-user"]
    namespaces = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    os.execvp("unshare", ["unshare", *as_user, *namespaces, sys.executable, *sys.argv])


class Shell(Session):
    def open(self):
        require("gnome-shell")
        self.install(*(Path(f"/usr/share/dbus-1/services/{name}.service") for name in SERVICES))
        self.env |= {
            "DBUS_SYSTEM_BUS_ADDRESS": self.start_bus(),
            "GIO_USE_VFS": "local",
            "GIO_USE_VOLUME_MONITOR": "unix",
            "GSETTINGS_BACKEND": "dconf",
            "GSK_RENDERER": "cairo",
            "LC_ALL": "C.UTF-8",
            "MALLOC_PERTURB_": "0",
            "QT_QPA_PLATFORM": "wayland",
            "WAYLAND_DISPLAY": "wayland-0",
            "XDG_CURRENT_DESKTOP": "GNOME",
            "XDG_SESSION_TYPE": "wayland",
        }
        os.chdir(self.home)
        self.start("/usr/bin/python3", "-m", "dbusmock", "--system", "--template", "logind")
        services = f"<servicedir>{self.data}/dbus-1/services</servicedir>"
        self.env["DBUS_SESSION_BUS_ADDRESS"] = self.start_bus(services)
        run("gdbus", "wait", "--system", "org.freedesktop.login1", env=self.env)
        for setting in SETTINGS:
            run("gsettings", "set", *setting, env=self.env)

        argv = ["--headless", "--wayland", "--no-x11", "--virtual-monitor", "1280x800"]
        log = self.runtime / "shell.log"
        with log.open("w") as file:
            self.start("gnome-shell", *argv, stderr=subprocess.STDOUT, stdout=file)
        wait_until(lambda: "GNOME Shell started" in log.read_text())

        properties = "org.gnome.Shell", "/org/gnome/Shell", "org.freedesktop.DBus.Properties.Set"
        self.call(*properties, "org.gnome.Shell", "OverviewActive", "<false>")
        self.allow_screenshots("yes")

    def photograph(self, name):
        """For the guides: leaves NAME.png in the folder that MCP_TEST_PICTURES names, if any."""
        if folder := os.environ.get("MCP_TEST_PICTURES"):
            manifest = {"module": "desktop", "settings": {"allow": ["screenshot"]}}
            with serve(SERVER, self.runtime, {"eyes": manifest}, env=self.env) as client:
                image = client.call("take_screenshot")["result"]["content"][0]
            Path(folder, f"{name}.png").write_bytes(base64.b64decode(image["data"]))

    def allow_screenshots(self, answer):
        """What the user's answer to the portal's question leaves behind."""
        store = "org.freedesktop.impl.portal.PermissionStore"
        where = store, "/" + store.replace(".", "/"), f"{store}.SetPermission"
        self.call(*where, "screenshot", "true", "screenshot", "", f"['{answer}']")


@contextmanager
def gnome_shell(folder, prepare=lambda shell: None):
    shell = Shell(folder)
    try:
        prepare(shell)
        shell.open()
        yield shell
    finally:
        shell.stop()
