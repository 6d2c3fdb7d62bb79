# SPDX-License-Identifier: LGPL-2.1-or-later
"""The promises under stress. Usage: test_stress.py SERVER [WORD…]"""

import ctypes
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import mcp_heavy
from mcp_desktop import wait_until
from mcp_tap import Skip, collect_with_folders, main, require
from mcp_wire import PREFIX, STATELESS, Client, failure_of, serve, text_of, value_of
from rig import processes

SERVER = sys.argv[1]
SHELL = {"module": "exec", "settings": {"shell": True}}
MIB = 1 << 20


def find_processes(marker):
    """The sleep(1) commands with that duration."""
    words = f"sleep\0{marker}\0".encode()
    return [pid for pid, _, state, text in processes() if state != "Z" and text.startswith(words)]


def new_marker():
    return f"900.{os.getpid()}{time.monotonic_ns()}"


def do_heavy_work(kind, folder):
    with kind(SERVER, folder) as (_, work):
        work()


for kind in mcp_heavy.KINDS.values():
    globals()[f"test_{kind.__name__}"] = partial(do_heavy_work, kind)


@contextmanager
def dead_mount(path):
    """A FUSE file system whose server never answers, which only our own processes can see."""
    libc = ctypes.CDLL(None, use_errno=True)
    detach = 2
    with open("/dev/fuse", "r+b", buffering=0) as device:
        options = f"fd={device.fileno()},rootmode=40000,user_id=0,group_id=0".encode()
        assert libc.mount(b"dead", bytes(path), b"fuse", 0, options) == 0, ctypes.get_errno()
        try:
            yield
        finally:
            libc.umount2(bytes(path), detach)


def beside_a_dead_mount(folder):
    root = folder / "root"
    mount = root / "mount"
    mount.mkdir(parents=True)
    manifests = {
        "files": {"module": "files", "timeout": 0.5, "settings": {"roots": [str(root)]}},
        "exec": {"module": "exec", "timeout": 0.5, "settings": {"allow": ["true"]}},
    }
    env = {"PATH": f"{mount}:{os.environ['PATH']}"}

    with serve(SERVER, folder, manifests, "--drain-timeout", "1", env=env) as client:
        wait_until(lambda: {"read_file", "run_command"} <= client.tools().keys())
        with dead_mount(mount):
            client.begin("resources/subscribe", uri=(mount / "file").as_uri())
            late = {"module": "files", "prefix": "late_", "settings": {"roots": [str(mount)]}}
            mcp_heavy.replace_manifest(folder, "late", late)
            for reply in (
                client.call("read_file", path="mount/file"),
                client.call("run_command", command="true", cwd=str(mount)),
                client.call("run_command", command="true"),
            ):
                assert failure_of(reply).startswith("timeout"), reply
            assert "result" in client.request("ping")

            # Its threads are stuck in the kernel, so the process may not be reaped yet.
            client.process.terminate()
            wait_until(
                lambda: "State:\tZ" in Path(f"/proc/{client.process.pid}/status").read_text()
            )


def test_a_dead_mount_holds_up_nothing_else(folder):
    if "--own-mounts" in sys.argv:
        beside_a_dead_mount(folder)
        return

    unshare = ["unshare", "--map-root-user", "--mount"]
    if not os.access("/dev/fuse", os.W_OK) or subprocess.run([*unshare, "true"]).returncode != 0:
        assert os.environ.get("CI") != "true", "FUSE or user namespaces are not available"
        raise Skip("FUSE or user namespaces are not available")
    argv = [*unshare, sys.executable, __file__, SERVER, "dead-mount", "--own-mounts"]
    subprocess.run(argv, stdout=subprocess.DEVNULL, check=True)


def test_a_limit_on_file_size_is_an_error(folder):
    (folder / "exec.json").write_text(json.dumps(SHELL))
    argv = ["prlimit", f"--fsize={MIB}", SERVER, "--no-call-log", "--state-dir", folder / "state"]
    with Client([*argv, "--plugin=diagnostics", "--plugin", folder / "exec.json"]) as client:
        assert "result" in client.call("run_command", command="seq 1000000")
        for key in range(40):
            meta = {"mcp-glib/idempotencyKey": str(key)}
            client.request("tools/call", name="echo", arguments={"text": "x" * 50_000}, _meta=meta)
        assert text_of(client.call("echo", text="alive")) == "alive"


def test_clients_that_do_not_read_share_one_budget(folder):
    big = folder / "big.txt"
    big.write_text("0123456789abcde\n" * 500_000)
    meta = {PREFIX + "protocolVersion": STATELESS, PREFIX + "clientCapabilities": {}}
    params = {"uri": big.as_uri(), "_meta": meta}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": params})
    request = (
        "POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
        f"Accept: application/json\r\nMCP-Protocol-Version: {STATELESS}\r\n"
        f"Mcp-Method: resources/read\r\nMcp-Name: {big.as_uri()}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    )
    manifest = folder / "plugins/files.json"
    manifest.parent.mkdir()
    manifest.write_text(json.dumps({"module": "files", "settings": {"roots": [str(folder)]}}))
    argv = [SERVER, "--plugin", manifest, "--state-dir", folder / "state", "--no-call-log"]

    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        server = stack.enter_context(subprocess.Popen([*argv, "--http=0", "--no-auth"], stderr=log))
        stack.callback(server.kill)
        port = wait_until(lambda: re.search(r":(\d+)/mcp", (folder / "log").read_text()))[1]

        clients = [stack.enter_context(socket.socket()) for _ in range(150)]
        for client in clients:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.connect(("127.0.0.1", int(port)))
            client.sendall(request.encode())
        statuses = [client.recv(12) for client in clients]

        # Holding every answer would take 1,200 MB.
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
        assert b"HTTP/1.1 200" in statuses and server.poll() is None
        assert int(peak) * 1024 < 800 * MIB, f"{peak} kB"


def test_reloads_share_one_concurrency_limit(folder):
    def manifest(generation):
        tool = {"description": str(generation), "argv": ["sleep", marker]}
        return {"module": "exec", "max_concurrency": 1, "tools": {"nap": tool}}

    marker = new_marker()
    with serve(SERVER, folder, {"naps": manifest(0)}, "--drain-timeout", "0.1") as client:
        for generation in range(4):
            mcp_heavy.replace_manifest(folder, "naps", manifest(generation))
            wait_until(
                lambda wanted=str(generation): (
                    client.tools().get("nap", {}).get("description") == wanted
                )
            )
            client.begin_call("nap")

        # Each starts only when the one before has ended.
        for _ in range(4):
            [pid] = wait_until(lambda: find_processes(marker))
            os.kill(pid, signal.SIGKILL)
            wait_until(lambda gone=pid: gone not in find_processes(marker))


def test_sigkill_leaves_no_descendant(folder):
    marker = new_marker()
    with serve(SERVER, folder, {"exec": {**SHELL, "max_concurrency": 100}}) as client:
        for _ in range(100):
            client.begin_call("run_command", command=f"setsid sleep {marker} & sleep {marker}")
        wait_until(lambda: len(find_processes(marker)) == 200)
        client.process.kill()
        wait_until(lambda: not find_processes(marker))


def test_a_stopped_server_does_not_blame_its_commands(folder):
    marker = new_marker()
    with serve(SERVER, folder, {"exec": {**SHELL, "timeout": 3}}) as client:
        deadline = time.monotonic() + 3
        call = client.begin_call("run_command", command=f"sleep {marker}; echo done")
        [pid] = wait_until(lambda: find_processes(marker))
        client.process.send_signal(signal.SIGSTOP)
        os.kill(pid, signal.SIGKILL)
        time.sleep(deadline + 1 - time.monotonic())
        client.process.send_signal(signal.SIGCONT)
        assert value_of(client.collect(call)[call])["stdout"] == "done\n"


def test_a_search_reads_a_large_folder_once(folder):
    require("strace")
    root, trace = folder / "root", folder / "trace"
    root.mkdir()
    for i in range(40_000):
        (root / f"{i:07}").touch()
    (folder / "files.json").write_text(
        json.dumps({"module": "files", "settings": {"roots": [str(root)]}})
    )

    argv = ["strace", "-f", "--seccomp-bpf", "-e", "trace=getdents64", "-o", trace, SERVER]
    with Client(
        [*argv, "--state-dir", folder / "state", "--plugin", folder / "files.json"]
    ) as client:
        assert not client.call("search_files", pattern="absent")["result"].get("isError")

    # An entry takes 32 bytes.
    size = sum(map(int, re.findall(r"= (\d+)$", trace.read_text(), re.MULTILINE)))
    assert 40_000 * 32 <= size < 2 * 40_000 * 32, size


sys.exit(main(collect_with_folders(globals()), [a for a in sys.argv[2:] if not a.startswith("-")]))
