# SPDX-License-Identifier: LGPL-2.1-or-later
"""What other people's API documents and replies hold."""

import base64
import json
import re
import sys
from contextlib import contextmanager
from email import message_from_bytes
from urllib.parse import parse_qs, unquote
from xml.etree import ElementTree

from mcp_tap import collect_with_folders, main
from mcp_wire import Number, dumps, failure_of, recorder, serve, text_of

SERVER = sys.argv[1]
JSON = {"Content-Type": "application/json"}
STRING = {"type": "string"}


@contextmanager
def api(folder, document, query="", reply=None, **settings):
    if not isinstance(document, str):
        document = json.dumps(
            document if "swagger" in document else {"openapi": "3.0.3", "paths": document}
        )
    (folder / "api.yaml").write_text(document)
    with recorder(*[reply] if reply else []) as (url, requests):
        settings = {"openapi": str(folder / "api.yaml"), "base_url": url + query, **settings}
        with serve(SERVER, folder, {"api": {"module": "http", "settings": settings}}) as client:
            yield client, requests


def operation(method, path="/a", *parameters, content=None):
    details = {"operationId": "op", "parameters": list(parameters)}
    if content:
        details["requestBody"] = {"content": content}
    return {path: {method: details}}


def parameter(name, place="query", schema=STRING, **more):
    return {"name": name, "in": place, "schema": schema, **more}


def test_unknown_argument_is_refused(folder):
    with api(folder, operation("delete", "/a", parameter("filter[status]"))) as (client, requests):
        assert "invalid_arguments" in failure_of(client.call("op", stauts="old"))
        assert "filter_status" in failure_of(client.call("op", **{"filter[status]": "old"}))
        assert requests == []


def test_parameter_of_base_url_is_not_offered(folder):
    with api(folder, operation("get", "/a", parameter("account")), "?account=acme") as (
        client,
        requests,
    ):
        assert "account" not in dumps(client.tools()["op"])
        assert "invalid_arguments" in failure_of(client.call("op", account="other"))
        client.call("op")
        assert [request.path for request in requests] == ["/a?account=acme"]


def test_document_in_several_files(folder):
    (folder / "parts").mkdir()
    (folder / "parts/get.yml").write_text("operationId: op\nparameters: [$ref: '../id.yml#/id']")
    (folder / "id.yml").write_text("id: {name: id, in: path, schema: {type: integer}}")
    paths = {"/a/{id}": {"get": {"$ref": "parts/get.yml"}, "put": {"$ref": "/etc/hostname"}}}
    with api(folder, paths) as (client, requests):
        assert set(client.tools()) == {"op", "api_read_more"}
        client.call("op", id=Number("5.0"))
        assert requests[0].path == "/a/5"


def test_yaml_strings_stay_as_written(folder):
    document = """openapi: 3.0.0
paths: {/a: {get: {operationId: op, parameters: [
  {name: v, in: query, schema: {type: string, enum: [1.10, 007]}}]}}}"""
    with api(folder, document) as (client, _):
        assert client.tools()["op"]["inputSchema"]["properties"]["v"]["enum"] == ["1.10", "007"]


def test_styles(folder):
    point = {"type": "object"}
    form = {"schema": {"type": "object"}, "encoding": {"ids": {"explode": False}}}
    paths = operation(
        "post",
        "/a/{at}",
        parameter("at", "path", point),
        parameter("X-At", "header", point, explode=True),
        content={"application/x-www-form-urlencoded": form},
    )
    with api(folder, paths) as (client, requests):
        client.call("op", at={"x": 1, "y": 2}, body={"ids": [1, 2]}, **{"X-At": {"x": 1, "y": 2}})
        assert requests[0].path == "/a/x,1,y,2"
        assert requests[0].headers["X-At"] == "x=1,y=2"
        assert requests[0].body == b"ids=1,2"


def test_media_type_fits_the_body(folder):
    kinds = ["json-patch", "merge-patch", "strategic-merge-patch"]
    content = {f"application/{kind}+json": {"schema": {"type": "object"}} for kind in kinds}
    with api(folder, operation("patch", content=content)) as (client, requests):
        client.call("op", body={"a": 1})
        client.call("op", body=[{"op": "remove", "path": "/a"}])
        client.call("op", body={"a": 1}, content_type="application/merge-patch+json")
        assert [request.headers["Content-Type"] for request in requests] == [
            f"application/{kinds[i]}+json" for i in (2, 0, 1)
        ]


def test_no_needless_refusal(folder):
    fields = {
        "state": {"type": "string", "enum": ["on"], "nullable": True},
        "owner": {"allOf": [{"type": "object"}], "nullable": True},
        "id": {"type": "integer", "readOnly": True},
        "code": {"type": "string", "pattern": r"^\p{Alpha}[[:foo:]]++(?<"},
    }
    schema = {"allOf": [{"properties": fields}, {"required": list(fields)}]}
    body = {"state": None, "owner": None, "code": "x"}
    with api(folder, operation("post", content={"application/json": {"schema": schema}})) as (
        client,
        requests,
    ):
        client.call("op", body=body)
        assert json.loads(requests[0].body) == body


def test_swagger_with_an_upload(folder):
    fields = [
        {"name": "file", "in": "formData", "type": "file"},
        {"name": "note", "in": "formData", "type": "string"},
    ]
    post = {"operationId": "op", "consumes": ["multipart/form-data"], "parameters": fields}
    with api(folder, {"swagger": "2.0", "paths": {"/a": {"post": post}}}) as (client, requests):
        upload = {"filename": 'a"é.bin', "base64": base64.b64encode(b"\0\xff").decode()}
        client.call("op", body={"file": upload, "note": "Köln"})
        head = f"Content-Type: {requests[0].headers['Content-Type']}\r\n\r\n".encode()
        parts = message_from_bytes(head + requests[0].body).get_payload()
        assert [part.get_payload(decode=True) for part in parts] == [b"\0\xff", "Köln".encode()]
        assert unquote(parts[0].get_filename()) == upload["filename"]


def test_binary_and_xml_bodies(folder):
    with api(folder, operation("put", content={"application/octet-stream": {}})) as (
        client,
        requests,
    ):
        client.call("op", body={"base64": "AP8="})
        assert requests[0].body == b"\0\xff"

    fields = {"id": {"type": "integer", "xml": {"attribute": True}}, "name": STRING}
    pet = {"type": "object", "xml": {"name": "pet"}, "properties": fields}
    with api(folder, operation("put", content={"application/xml": {"schema": pet}})) as (
        client,
        requests,
    ):
        client.call("op", body={"id": 1, "name": "<&>"})
        pet = ElementTree.fromstring(requests[0].body)
        assert (pet.tag, pet.attrib, pet.findtext("name")) == ("pet", {"id": "1"}, "<&>")


def test_labels_mean_what_they_do_on_the_web(folder):
    pages = [
        ("Shift_JIS", "①あ".encode("cp932")),
        ("iso-8859-1", b"\x80"),
        ("utf-8", b"a\xff\xc3\xa9"),
    ]

    def reply(_):
        label, body = pages.pop(0)
        return 200, {"Content-Type": f"text/plain; charset={label}"}, body

    with api(folder, operation("get"), reply=reply) as (client, _):
        assert [text_of(client.call("op")) for _ in range(3)] == ["①あ", "€", "a\ufffdé"]


def test_long_reply_is_paged_and_headers_are_shown(folder):
    whole = "".join(f"line {n} é\n" for n in range(20000))
    headers = {
        "Content-Type": "text/plain",
        "Link": '</a?page=2>; rel="next"',
        "X-Total-Count": "60",
    }
    with api(folder, operation("get"), reply=lambda _: (200, headers, whole.encode())) as (
        client,
        requests,
    ):
        reply = client.call("op")
        assert "page=2" in text_of(reply) and "60" in text_of(reply)
        pages = []
        while True:
            pages += [
                item["text"] for item in reply["result"]["content"] if item["text"].count("é\n") > 1
            ]
            if not (more := re.search(r"api_read_more with (\{.*?\})", text_of(reply))):
                break
            reply = client.call("api_read_more", **json.loads(more[1]))
        assert "".join(pages) == whole and len(pages) > 3 and len(requests) == 1


def test_moved_post_is_an_error(folder):
    with api(folder, operation("post"), reply=lambda _: (301, {"Location": "/new"}, b"")) as (
        client,
        requests,
    ):
        assert "/new" in failure_of(client.call("op"))
        assert len(requests) == 1


def test_client_credentials_and_traceparent(folder):
    token = b'{"access_token": "granted-token", "token_type": "Bearer", "expires_in": 600}'
    trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
    with recorder(lambda _: (200, JSON, token)) as (url, grants):
        oauth = {"token_url": url, "client_id": "me", "client_secret": "hunter22", "scope": "read"}
        with api(folder, operation("get"), oauth=oauth) as (client, requests):
            for _ in range(2):
                client.request("tools/call", name="op", _meta={"traceparent": trace})
    assert [parse_qs(grant.body.decode())["grant_type"] for grant in grants] == [
        ["client_credentials"]
    ]
    assert requests[1].headers["Authorization"] == "Bearer granted-token"
    assert requests[1].headers["traceparent"] == trace


sys.exit(main(collect_with_folders(globals()), sys.argv[2:]))
