#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Usage: test_replicas.py SERVER WORK_MODULE [WORD…]

nginx, three replicas and PostgreSQL, each on a host of its own and sharing no folder.
"""

import http.client
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import network
from mcp_tap import SOURCE, collect, main, require
from network import Host, wait_until

N_CALLS = 10_000
N_CLIENTS = 48
PASSWORD = "correct-horse"
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {
        "extensions": {"io.modelcontextprotocol/tasks": {}}
    },
}


def post(address, method, name, **params):
    """The result, or None if no replica gave an answer."""
    params |= {"taskId" if method.startswith("tasks/") else "name": name, "_meta": META}
    headers = {
        "Authorization": "Bearer token",
        "Host": "mcp.example",
        "Content-Type": "application/json",
        "Accept": "application/json",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": method,
        "Mcp-Name": name,
    }
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    connection = http.client.HTTPConnection(address, 8080, timeout=network.HUNG_SECONDS)
    try:
        connection.request("POST", "/mcp", body, headers)
        response = connection.getresponse()
        if response.status == 502:
            return None
        answer = json.load(response)
    except (ConnectionError, http.client.IncompleteRead):
        return None
    finally:
        connection.close()
    return answer.get("result") or answer["error"]


def call(address, **arguments):
    return post(address, "tools/call", "work", arguments=arguments)


def settle(key):
    """Repeats a call as a client should. Gives the id of its run, or None if that is unknown."""

    def attempt():
        result = call("127.0.0.1", idempotency_key=key, trace=f"runs/{key}", ms=2)
        return result and not result["structuredContent"].get("retryable") and result

    content = wait_until(attempt)["structuredContent"]
    assert "run" in content or content.get("outcome") == "unknown", content
    return content.get("run")


class Database:
    def __init__(self, folder):
        self.host = Host(2)
        self.folder = folder
        self.start()

    def start(self):
        status = self.folder / "postmaster.pid"
        server = SOURCE / "tests/tools/postgres-server"
        self.process = self.host.start(server, self.folder, "-h", self.host.address)
        pid = f"{self.process.pid}\n"
        wait_until(
            lambda: status.exists() and (t := status.read_text()).startswith(pid) and "\nready" in t
        )

    def crash(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class Replica:
    def __init__(self, number, folder):
        self.host = Host(10 + number)
        self.address = self.host.address
        self.folder = folder
        (folder / "runs").mkdir(parents=True)
        (folder / "key").write_text("0123456789abcdef" * 2)
        (folder / "token").write_text("token")
        self.start()

    def start(self):
        store = f"postgresql://postgres:{PASSWORD}@{database.host.address}/postgres"
        flags = ["--http", f"{self.address}:8080", "--http-host", "mcp.example", "--store", store]
        flags += ["--token-file", "token", "--signing-key-file", "key", "--no-call-log"]
        with (self.folder / "log").open("a") as log:
            self.process = self.host.start(
                *[server, "--plugin", work_module, *flags],
                cwd=self.folder,
                env=os.environ | {"XDG_STATE_HOME": str(self.folder / "state")},
                stderr=log,
            )
        wait_until(lambda: call(self.address))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def count_in_log(self, text):
        return (self.folder / "log").read_text().count(text)

    def read_trace(self, name):
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def wait_for_store(self):
        wait_until(lambda: post(self.address, "tasks/get", "none")["code"] == -32602)


def start_nginx(folder):
    upstream = (SOURCE / "data/nginx/mcp-upstream.conf").read_text()
    for number, replica in enumerate(replicas, 1):
        upstream = upstream.replace(f"127.0.0.1:808{number}", f"{replica.address}:8080")

    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    folder.mkdir()
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log log; user root root; events {}\n"
        f"http {{ access_log off; {''.join(f'{kind}_temp_path {kind};' for kind in kinds)}\n"
        f"{upstream}\n"
        f"server {{ listen 127.0.0.1:8080; include {SOURCE}/data/nginx/mcp-location.conf; }} }}"
    )
    subprocess.Popen(
        [SOURCE / "tests/tools/run", "nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
    )
    wait_until(lambda: call("127.0.0.1"))


def partition(replica):
    n_absences = replica.count_in_log("The store is away")
    database.host.silence_towards(replica.host)
    wait_until(lambda: replica.count_in_log("The store is away") > n_absences)
    database.host.speak_to(replica.host)


def restart(replica):
    replica.kill()
    replica.start()


def restart_database():
    database.crash()
    time.sleep(0.5)
    database.start()


def test_each_key_runs_once_and_no_answer_is_forgotten():
    keys = [f"key{number}" for number in range(N_CALLS)]
    troubles = [
        lambda: restart(replicas[0]),
        lambda: partition(replicas[1]),
        lambda: restart(replicas[1]),
        restart_database,
        lambda: restart(replicas[2]),
    ]
    share = N_CALLS // len(troubles)
    answers = {}

    # Each key is sent twice at once, and each trouble strikes while calls are under way.
    with ThreadPoolExecutor(N_CLIENTS) as pool:
        for number, trouble in enumerate(troubles):
            batch = keys[number * share : (number + 1) * share]
            futures = [(key, pool.submit(settle, key)) for key in batch for _ in range(2)]
            futures[share // 4][1].result()
            trouble()
            for key, future in futures:
                if run := future.result():
                    assert answers.setdefault(key, run) == run, f"{key} got two answers"

        for replica in replicas:
            restart(replica)
        repeats = dict(zip(answers, pool.map(settle, answers), strict=True))

    runs = Counter()
    for replica in replicas:
        shares = {path.name: path.read_text().count("s") for path in replica.folder.glob("runs/*")}
        assert len(shares) > 0, "a replica ran nothing"
        runs.update(shares)

    print(f"# {len(answers)} of {N_CALLS} keys were answered, and {len(runs)} ran")
    assert [key for key, count in runs.items() if count > 1] == []
    assert [key for key, run in answers.items() if repeats[key] != run] == []
    # Only a call that was under way during a trouble may be left unknown.
    assert len(answers) >= N_CALLS - N_CLIENTS * len(troubles)


def get_status(replica, task):
    return post(replica.address, "tasks/get", task)["status"]


def test_task_is_followed_and_cancelled_through_another():
    task = call(replicas[0].address, task="always", trace="cancelled", ms=600_000)["taskId"]
    wait_until(lambda: post(replicas[1].address, "tasks/get", task).get("statusMessage"))
    post(replicas[2].address, "tasks/cancel", task)

    wait_until(lambda: replicas[0].read_trace("cancelled") == "sc")
    assert get_status(replicas[1], task) == "cancelled"


def test_task_fails_with_its_replica():
    task = call(replicas[0].address, task="always", ms=600_000)["taskId"]
    assert get_status(replicas[1], task) == "working"
    restart(replicas[0])
    wait_until(lambda: get_status(replicas[1], task) == "failed")


def test_service_goes_on_while_the_database_is_away():
    replica = replicas[0]
    task = call(replica.address, task="always", trace="outlasting", ms=1500)["taskId"]
    n_absences = replica.count_in_log("The store is away")
    database.crash()
    wait_until(lambda: replica.count_in_log("The store is away") > n_absences)

    assert "run" in call(replica.address)["structuredContent"]
    for arguments in ({"idempotency_key": "away"}, {"task": "always"}):
        failure = call(replica.address, trace="refused", **arguments)["structuredContent"]
        assert (failure["error"], failure["retryable"]) == ("overloaded", True), failure
    assert replica.read_trace("refused") == ""

    time.sleep(1.5)
    database.start()
    replica.wait_for_store()
    assert "run" in call(replica.address, idempotency_key="away")["structuredContent"]
    wait_until(lambda: get_status(replica, task) != "working")
    assert "run" in post(replica.address, "tasks/get", task)["result"]["structuredContent"]


def test_replicas_keep_no_state_and_log_no_password():
    for replica in replicas:
        assert not list(replica.folder.glob("**/state.db"))
        assert replica.count_in_log("The store is back") > 0
        assert replica.count_in_log(PASSWORD) == 0


if __name__ == "__main__":
    require("ip")
    network.enter()
    server, work_module = map(os.path.abspath, sys.argv[1:3])

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        database = Database(Path(scratch, "database"))
        replicas = [Replica(number, Path(scratch, f"replica{number}")) for number in range(3)]
        start_nginx(Path(scratch, "nginx"))
        status = main(collect(globals()), sys.argv[3:])
        database.crash()
    sys.exit(status)
