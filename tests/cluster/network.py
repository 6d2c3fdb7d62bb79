# SPDX-License-Identifier: LGPL-2.1-or-later
"""Several hosts on one machine: network namespaces on a bridge that reaches nothing else."""

import os
import subprocess
import sys
import time

from mcp_tap import run

SUBNET = "192.0.2"
HUNG_SECONDS = 90


def wait_until(condition):
    limit = time.monotonic() + HUNG_SECONDS
    while not (found := condition()):
        assert time.monotonic() < limit, "waited in vain"
        time.sleep(0.02)
    return found


def enter():
    """Starts this program again in namespaces of its own, whose processes all end with it."""
    if os.getpid() != 1:
        flags = ["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
        os.execvp("unshare", ["unshare", *flags, sys.executable, *sys.argv])

    run("ip", "link", "set", "lo", "up")
    run("ip", "link", "add", "switch", "up", "type", "bridge")
    run("ip", "address", "add", f"{SUBNET}.1/24", "dev", "switch")


class Host:
    def __init__(self, number):
        self.address = f"{SUBNET}.{number}"
        self.keeper = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec sleep infinity"], stdout=subprocess.PIPE
        )
        self.keeper.stdout.readline()
        self.prefix = ["nsenter", f"--net=/proc/{self.keeper.pid}/ns/net"]

        cable = ["type", "veth", "peer", "name", "eth0", "netns", str(self.keeper.pid)]
        run("ip", "link", "add", f"port{number}", "up", "master", "switch", *cable)
        run(*self.prefix, "ip", "address", "add", f"{self.address}/24", "dev", "eth0")
        run(*self.prefix, "ip", "link", "set", "eth0", "up")

    def start(self, *argv, **options):
        return subprocess.Popen([*self.prefix, *argv], stdin=subprocess.DEVNULL, **options)

    def silence_towards(self, other):
        """This host still hears the other, so that one cannot tell which of its writes arrived."""
        run(*self.prefix, "ip", "route", "add", "blackhole", other.address)

    def speak_to(self, other):
        run(*self.prefix, "ip", "route", "delete", "blackhole", other.address)
