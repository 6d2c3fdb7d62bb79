# SPDX-License-Identifier: LGPL-2.1-or-later
"""The postgres module, on a PostgreSQL of its own. Usage: test_postgres.py SERVER"""

import json
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from mcp_desktop import wait_until
from mcp_tap import SOURCE, collect_with_folders, main, need_tool
from mcp_wire import Number, dumps, failure_of, serve, value_of

SERVER = sys.argv[1]
cleanup = ExitStack()


@cache
def start_database():
    need_tool("postgres")
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "data"
    process = cleanup.enter_context(
        subprocess.Popen([SOURCE / "tests/tools/postgres-server", folder])
    )
    cleanup.callback(process.send_signal, signal.SIGINT)
    status = folder / "postmaster.pid"
    wait_until(lambda: status.exists() and "ready" in status.read_text())
    return f"postgresql://postgres@/postgres?host={folder}"


@contextmanager
def connect(folder, **manifest):
    """A writable plugin with the prefix w_, and a read-only one."""
    settings = {"url": start_database(), "max_rows": 5}
    manifests = {
        "writer": {"module": "postgres", "prefix": "w_", "settings": settings | {"writable": True}},
        "reader": {"module": "postgres", "settings": settings, **manifest},
    }
    with serve(SERVER, folder, manifests) as client:
        yield client


def query(client, sql, *params, tool="sql_query"):
    return value_of(client.call(tool, sql=sql, params=list(params)))["rows"]


def test_values_are_exact(folder):
    values = {
        "numeric": Number("123456789012345678901234567890.1234567890"),
        "bigint": Number("-9223372036854775808"),
        "float8": Number("0.30000000000000004"),
        "boolean": False,
        "text": "Grüße '\"\\ {,} NULL 😀",
        "timestamp": "2026-03-29 02:30:00.123456",
        "interval": "P1Y2M3DT4.000005S",
        "bytea": {"base64": "AP9c"},
        "jsonb": {"id": Number("9223372036854775809"), "list": [Number("1.10"), None]},
        "json": "123",
        "text[]": [["NULL", None], ['a"b\\', "{,} "]],
        "numeric[]": [Number("1.500"), "NaN"],
        "bytea[]": [{"base64": ""}, {"base64": "Ig=="}],
        "jsonb[]": [{"a": "b"}, [Number("1")]],
        "int[]": [],
        "date": None,
    }
    with connect(folder) as client:
        for kind, value in values.items():
            assert dumps(query(client, f"SELECT $1::{kind}", value)) == dumps([[value]]), kind
        too_big = client.call("sql_query", sql="SELECT $1::bigint", params=[2**63])
        assert failure_of(too_big).startswith("invalid_arguments")


def test_read_only_cannot_be_left(folder):
    with connect(folder) as client:
        value_of(
            client.call(
                "w_sql_script", sql="CREATE TABLE kept (n int); INSERT INTO kept VALUES (1)"
            )
        )
        assert "sql_script" not in client.tools()
        for sql in (
            "DELETE FROM kept",
            "COMMIT; DROP TABLE kept",
            "COMMIT",
            "SET TRANSACTION READ WRITE",
            "SET default_transaction_read_only = off",
            "SELECT set_config('transaction_read_only', 'off', false)",
            "DO $$BEGIN COMMIT; DELETE FROM kept; END$$",
            "WITH gone AS (DELETE FROM kept RETURNING n) SELECT * FROM gone",
            "EXPLAIN ANALYZE DELETE FROM kept",
            "COPY kept TO STDOUT",
        ):
            assert failure_of(client.call("sql_query", sql=sql)), sql

        # Before PostgreSQL 16 this succeeds, and is undone.
        client.call(
            "sql_query", sql="DO $$BEGIN RESET transaction_read_only; DELETE FROM kept; END$$"
        )
        assert query(client, "TABLE kept") == [[1]]


def test_nothing_reaches_the_next_call(folder):
    look = "SELECT pg_backend_pid(), current_setting('search_path'), count(*) FROM pg_locks"
    look += " WHERE locktype = 'advisory'"
    with connect(folder) as client:
        before = query(client, look, tool="w_sql_query")
        query(
            client,
            "SELECT set_config('search_path', 'x', false), pg_advisory_lock(1)",
            tool="w_sql_query",
        )
        assert query(client, look, tool="w_sql_query") == before
        for sql in "SET search_path = x", "BEGIN", "CREATE TEMP TABLE t (n int)":
            assert "gone by the next" in failure_of(client.call("w_sql_query", sql=sql)), sql


def test_a_script_is_all_or_none(folder):
    with connect(folder) as client:
        for end in "SELECT 1 / 0", "COMMIT; SELECT 1 / 0":
            assert failure_of(client.call("w_sql_script", sql=f"CREATE TABLE half (n int); {end}"))
            assert value_of(client.call("sql_schema", table="half"))["rows"] == []

        value_of(
            client.call(
                "w_sql_script", sql="CREATE TABLE whole (n int PRIMARY KEY, t text DEFAULT 'x');"
            )
        )
        ((_, _, sql),) = value_of(client.call("sql_schema", table="whole"))["rows"]
        assert (
            sql
            == "CREATE TABLE whole (n integer NOT NULL, t text DEFAULT 'x'::text, PRIMARY KEY (n));"
        )


def test_identity_columns_are_described(folder):
    with connect(folder) as client:
        for table, when in ("fixed", "ALWAYS"), ("free", "BY DEFAULT"):
            sql = f"CREATE TABLE {table} (n integer NOT NULL GENERATED {when} AS IDENTITY);"
            query(client, sql, tool="w_sql_query")
            assert value_of(client.call("sql_schema", table=table))["rows"][0][2] == sql


def test_rows_stop_at_the_cap(folder):
    with connect(folder) as client:
        endless = value_of(client.call("sql_query", sql="SELECT generate_series(1, 1e15)"))
        assert endless["row_count"] == 5 and "max_rows" in endless["notice"]
        wide = value_of(client.call("sql_query", sql="SELECT repeat('x', 40000)"))
        assert wide["rows"] == [] and "max_bytes" in wide["notice"]

        query(client, "CREATE TABLE many (n int)", tool="w_sql_query")
        insert = "INSERT INTO many SELECT generate_series(1, 50) RETURNING n"
        assert value_of(client.call("w_sql_query", sql=insert))["changes"] == 50
        assert query(client, "SELECT count(*) FROM many") == [[50]]


def test_a_cancellation_reaches_the_server(folder):
    sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    call = {"name": "sql_query", "arguments": {"sql": "SELECT pg_sleep(9999)"}}
    with connect(folder, timeout=9999) as client:
        client.send(id=0, method="tools/call", params=call)
        wait_until(lambda: query(client, sleepers) == [[1]])
        client.send(method="notifications/cancelled", params={"requestId": 0})
        wait_until(lambda: query(client, sleepers) == [[0]])

    with connect(folder, timeout=0.5) as client:
        assert failure_of(client.request("tools/call", **call)).startswith("timeout")
        wait_until(lambda: query(client, sleepers, tool="w_sql_query") == [[0]])


def test_a_closed_connection_is_replaced(folder):
    with connect(folder) as client:
        ((pid,),) = query(client, "SELECT pg_backend_pid()")
        query(client, "SELECT pg_terminate_backend($1, 60000)", pid, tool="w_sql_query")
        assert query(client, "SELECT pg_backend_pid()") != [[pid]]


def test_declared_tools(folder):
    schema = {
        "type": "object",
        "properties": {"ids": {"type": "array"}, "text": {"type": "string"}},
    }
    sql = "SELECT n, {text}::text FROM generate_series(1, 3) n WHERE n NOT IN ({ids})"
    with connect(folder, tools={"others": {"inputSchema": schema, "sql": sql}}) as client:
        assert value_of(client.call("others", ids=[1, 3], text="'; --"))["rows"] == [[2, "'; --"]]
        assert value_of(client.call("others", ids=[]))["rows"] == [[n, None] for n in (1, 2, 3)]


def test_check(folder):
    def check(url, **manifest):
        manifest |= {"module": "postgres", "settings": {"url": url}}
        (folder / "db.json").write_text(json.dumps(manifest))
        argv = [SERVER, "--check", "--plugin", folder / "db.json"]
        done = subprocess.run(argv, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    status, said = check(start_database())
    assert status == 0 and "superuser" in said, said
    status, said = check(start_database(), tools={"bad": {"sql": "TABLE absent"}})
    assert status == 1 and '"absent" does not exist' in said, said
    for url in f"postgresql://me:hunter2@/db?host={folder}", "postgresql://me:p@hunter2@host/db":
        status, said = check(url)
        assert status == 1 and "hunter2" not in said, said


with cleanup:
    sys.exit(main(collect_with_folders(globals()), sys.argv[2:]))
