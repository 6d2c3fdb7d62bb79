# SPDX-License-Identifier: LGPL-2.1-or-later
"""A session bus and a home folder of a test's own."""

import os
import subprocess
import time
from contextlib import contextmanager

from mcp_tap import require, run

CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:dir={runtime}</listen>
  {services}
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
</busconfig>"""


def wait_until(condition, seconds=120):
    """For what sends no event. Returns the first value that is true."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


class Session:
    def __init__(self, folder):
        self.home = folder / "home"
        self.data = self.home / ".local/share"
        self.runtime = folder / "run"
        for path in self.runtime, self.data / "applications", self.data / "dbus-1/services":
            path.mkdir(0o700, parents=True, exist_ok=True)
        self.processes = []
        self.env = {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.runtime),
            "XDG_DATA_HOME": str(self.data),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_STATE_HOME": str(self.home / ".local/state"),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
        }

    def start(self, *argv, **options):
        options.setdefault("stdout", subprocess.DEVNULL)
        self.processes.append(subprocess.Popen(argv, env={**os.environ, **self.env}, **options))
        return self.processes[-1]

    def start_bus(self, services=""):
        require("dbus-daemon")
        config = self.runtime / f"bus-{len(self.processes)}.conf"
        config.write_text(CONFIG.format(runtime=self.runtime, services=services))
        argv = ["dbus-daemon", f"--config-file={config}", "--print-address", "--nofork"]
        return self.start(*argv, stdout=subprocess.PIPE).stdout.readline().decode().strip()

    def call(self, name, path, method, *arguments):
        argv = ["gdbus", "call", "--session", "-d", name, "-o", path, "-m", method, *arguments]
        return run(*argv, env=self.env)

    def is_running(self, name):
        bus = "org.freedesktop.DBus"
        return "true" in self.call(bus, "/", f"{bus}.NameHasOwner", name)

    def wait_for(self, name):
        run("gdbus", "wait", "--session", "--timeout=120", name, env=self.env)

    def install(self, *files):
        """Desktop files, and the service files by which the bus starts applications."""
        for file in files:
            folder = "applications" if file.suffix == ".desktop" else "dbus-1/services"
            (self.data / folder / file.name).write_bytes(file.read_bytes())

    def stop(self):
        while self.processes:
            process = self.processes.pop()
            process.kill()
            process.wait()


@contextmanager
def session_bus(folder):
    """Its bus starts only the services that were installed in the session."""
    session = Session(folder)
    try:
        services = f"<servicedir>{session.data}/dbus-1/services</servicedir>"
        session.env["DBUS_SESSION_BUS_ADDRESS"] = session.start_bus(services)
        yield session
    finally:
        session.stop()
