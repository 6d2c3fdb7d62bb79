# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compiling a tool's schema, and checking arguments against it."""

from .trial import MIB, SERVER, case, colliding, dumps

EXEC = "plugins/exec.so"


def declare(schema):
    tool = {"description": "d", "inputSchema": {"type": "object", **schema}, "argv": ["true"]}
    return {"module": "exec", "tools": {"t": tool}}


def compile_schema(trial, schema):
    return trial.run(SERVER, "--check", "--plugin", trial.write("plugin.json", declare(schema)))


def validate(trial, schema, value):
    session = trial.serve(declare({"properties": {"a": schema}}))
    return session.attempt(session.call("t", a=value))


def allow_too_complex(refusal):
    assert refusal is None or "limit" in refusal, refusal


@case(50_000, "50000", EXEC)
def subschemas(trial, n):
    return compile_schema(trial, {"properties": {f"p{i}": {} for i in range(n - 1)}})


@case(20_000, needs=EXEC)
def references(trial, n):
    definitions = {f"d{i}": {} for i in range(n)}
    properties = {f"p{i}": {"$ref": f"#/$defs/d{i}"} for i in range(n)}
    allow_too_complex(compile_schema(trial, {"$defs": definitions, "properties": properties}))


@case(40_000, needs=EXEC)
def colliding_anchors(trial, n):
    schema = {"allOf": [{"$anchor": name} for name in colliding(n)]}
    allow_too_complex(compile_schema(trial, schema))


@case(40_000, needs=EXEC)
def colliding_patterns(trial, n):
    schema = {"allOf": [{"pattern": name} for name in colliding(n)]}
    allow_too_complex(compile_schema(trial, schema))


@case(40_000, needs=EXEC)
def required_properties(trial, n):
    names = [f"p{i * 7919}" for i in range(n)]
    schema = {"properties": dict.fromkeys(names, {}), "required": names}
    value = dict.fromkeys(reversed(names), 0)
    allow_too_complex(validate(trial, {**schema, "unevaluatedProperties": False}, value))


@case(400_000, needs=EXEC)
def unique_numbers(trial, n):
    return validate(trial, {"uniqueItems": True}, [i << 32 for i in range(n)])


@case(256_000, needs=EXEC)
def unique_colliding_strings(trial, n):
    allow_too_complex(validate(trial, {"uniqueItems": True}, colliding(n)))


@case(150_000, needs=EXEC)
def unique_objects(trial, n):
    value = [{"a": i, "b": n - i} for i in range(n)]
    return validate(trial, {"uniqueItems": True}, value)


@case(100_000, needs=EXEC)
def large_enum(trial, n):
    choices = [f"c{i}" for i in range(n)]
    return validate(trial, {"items": {"enum": choices}}, choices[::-1])


@case(400_000, needs=EXEC)
def faults(trial, n):
    schema = {"properties": {"known": {}}, "additionalProperties": False}
    refusal = validate(trial, schema, {f"k{i * 7919}": 0 for i in range(n)})
    assert "invalid_arguments" in refusal and len(refusal) < 10_000, refusal


@case(150_000, needs=EXEC)
def coercion_and_defaults(trial, n):
    schema = {"items": {"type": "object", "properties": {"b": {"default": 1}}}}
    return validate(trial, schema, [dumps({"a": 1})] * n)


@case(15 * MIB, needs=EXEC)
def backtracking(trial, n):
    refusal = validate(trial, {"pattern": "(a+)+b"}, "a" * n)
    assert "invalid_arguments" in refusal or "limit" in refusal, refusal
