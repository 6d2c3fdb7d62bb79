# SPDX-License-Identifier: LGPL-2.1-or-later
"""The files that a plugin is loaded from."""

from .trial import MIB, SERVER, case, colliding, dumps, pad

EXEC = "plugins/exec.so"
HTTP = "plugins/http.so"
YAML_HEAD = "openapi: 3.1.0\npaths: {/p: {get: {}}}\nx-more:\n"


def check(trial, manifest):
    return trial.run(SERVER, "--check", "--plugin", trial.write("plugin.json", manifest))


@case(32 * MIB, "32 MiB")
def size(trial, n):
    return check(trial, pad('{"module": "diagnostics"\n@}', n, "// comment\n"))


@case(20_000, needs=EXEC)
def tools(trial, n):
    tool = {"description": "d", "argv": ["true"]}
    return check(trial, {"module": "exec", "tools": {f"t{i}": tool for i in range(n)}})


@case(20_000, needs=EXEC)
def placeholders(trial, n):
    schema = {"type": "object", "properties": {f"p{i}": {} for i in range(n)}}
    argv = ["true"] + [f"{{p{i}}}" for i in range(n)]
    tool = {"description": "d", "inputSchema": schema, "argv": argv}
    return check(trial, {"module": "exec", "tools": {"t": tool}})


@case(500_000, needs=EXEC)
def expansions(trial, n):
    return check(
        trial, {"module": "exec", "settings": {"env": {"A": "${UNSET:-x}" * n}, "shell": True}}
    )


def check_openapi(trial, name, document):
    settings = {"openapi": str(trial.write(name, document)), "base_url": "http://127.0.0.1:9"}
    return check(trial, {"module": "http", "settings": settings})


def api(operations, **more):
    paths = {f"/p{i}": {"get": operation} for i, operation in enumerate(operations)}
    return {"openapi": "3.1.0", "paths": paths, **more}


@case(64 * MIB, "64 MiB", HTTP)
def openapi_size(trial, n):
    return check_openapi(trial, "api.json", pad(dumps(api([{}], info={"description": "@"})), n))


@case(20_000, needs=HTTP)
def openapi_operations(trial, n):
    return check_openapi(trial, "api.json", api([{"operationId": f"o{i}"} for i in range(n)]))


@case(10_000, needs=HTTP)
def openapi_operations_of_one_name(trial, n):
    assert "same name" in check_openapi(trial, "api.json", api([{"operationId": "same"}] * (n + 1)))


@case(20_000, needs=HTTP)
def openapi_parameters(trial, n):
    parameters = [{"name": f"p{i}", "in": "query"} for i in range(n)]
    return check_openapi(trial, "api.json", api([{"parameters": parameters}]))


@case(200_000, needs=HTTP)
def yaml_keys(trial, n):
    keys = "".join(f"  k{i}: &a{i} 0\n" for i in range(n))
    return check_openapi(trial, "api.yaml", YAML_HEAD + keys)


@case(50_000, needs=HTTP)
def yaml_colliding_anchors(trial, n):
    items = "".join(f"  - &{name} 0\n" for name in colliding(n))
    return check_openapi(trial, "api.yaml", YAML_HEAD + items)


@case(50_000, needs=HTTP)
def yaml_colliding_keys(trial, n):
    keys = "".join(f"  {name}: 0\n" for name in colliding(n))
    refusal = check_openapi(trial, "api.yaml", YAML_HEAD + keys)
    assert refusal is None or "same hash" in refusal, refusal
