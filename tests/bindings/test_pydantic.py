# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pydantic's types as arguments, results and forms."""

import enum
import glob
import os
import sys
from typing import Annotated

import support
from support import McpGLib

TOOLS = os.environ.get("MCP_TEST_TOOLS", support.SOURCE_ROOT / "_build-tools")
sys.path += glob.glob(f"{TOOLS}/venv/lib/python3*/site-packages")

try:
    from annotated_types import Gt
    from pydantic import BaseModel, Field, HttpUrl, field_validator
except ImportError:
    BaseModel = None
else:

    class Size(enum.Enum):
        SMALL = "small"
        LARGE = "large"

    class User(BaseModel):
        full_name: str = Field(alias="fullName", pattern=r"^\w+$")
        friends: list["User"] = []

        @field_validator("full_name")
        @classmethod
        def refuse_root(cls, name):
            assert name != "root", "is reserved"
            return name.title()

    class Order(BaseModel):
        size: Size
        note: str | None = None


class Pydantic(support.TestCase):
    def setUp(self):
        if BaseModel is None:
            self.missing("pydantic")
        self.server = McpGLib.Server("test")
        self.addCleanup(self.server.close)

    def assert_invalid(self, text, client, *args):
        with self.assertRaisesRegex(McpGLib.ToolError, text) as caught:
            client.call_tool(*args)
        self.assertEqual(caught.exception.kind, "invalid_arguments")

    def test_models(self):
        @self.server.tool
        def befriend(user: User) -> User:
            return User(fullName="me", friends=[user])

        # JSON Schema's \w is ASCII, and pydantic's is not.
        client = self.connect(self.server, validate_results=False)
        self.assertIn("fullName", client.list_tools()[0]["outputSchema"]["properties"])
        reply = client.call_tool("befriend", {"user": {"fullName": "josé"}})
        self.assertEqual(reply.data["friends"], [{"fullName": "José", "friends": []}])
        self.assertEqual(reply.parse(User).friends[0].full_name, "José")
        root = {"user": {"fullName": "root"}}
        self.assert_invalid("user.fullName: .*is reserved", client, "befriend", root)

    def test_fields(self):
        @self.server.tool
        def fetch(
            url: HttpUrl,
            tries: Annotated[int, Gt(0), Field(description="How often")],
            ours: Annotated[int, {"maximum": 5}] = 1,
            schema: list[str] = Field(default_factory=list, alias="$schema"),  # noqa: B008
            limit: int = Field(10, le=100),
        ) -> list:
            """Fetches

            Args:
                limit: At most
            """
            return [url, tries, ours, schema, limit]

        client = self.connect(self.server)
        properties = client.list_tools()[0]["inputSchema"]["properties"]
        self.assertEqual(list(properties), ["url", "tries", "ours", "$schema", "limit"])
        self.assertEqual(properties["tries"]["description"], "How often")
        self.assertEqual(properties["limit"]["description"], "At most")

        good = {"url": "https://example.org", "tries": 1, "limit": None}
        self.assertEqual(client.call_tool("fetch", good).text, '["https://example.org/",1,1,[],10]')
        for name, value in ("url", "x"), ("tries", 0), ("ours", 6), ("limit", 101), ("more", 1):
            self.assert_invalid(f"^{name}: ", client, "fetch", {**good, name: value})

    def test_form(self):
        @self.server.tool
        def order(context: McpGLib.Context) -> str:
            return context.ask("Which?", Order).size.name

        def fill_in(question):
            return {"size": question["requestedSchema"]["properties"]["size"]["enum"][1]}

        self.assertEqual(
            self.connect(self.server, on_form=fill_in).call_tool("order").text, "LARGE"
        )
