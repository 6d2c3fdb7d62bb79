# SPDX-License-Identifier: LGPL-2.1-or-later
"""libmcp-glib-adw through its typelib, in the dark style."""

import importlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import gi
import mcp_desktop
import mcp_glib
from gi.repository import GLib
from mcp_tap import collect, main
from shell import gnome_shell, leave_the_network

PHONE_WIDTH = 360
LONG = "<b>" + "Unbroken" * 40
CHOICES = {"type": "array", "items": {"type": "string", "enum": ["tea", "milk"]}}


def wait_until(condition):
    def check():
        while GLib.MainContext.default().iteration(False):
            pass
        return condition()

    return mcp_desktop.wait_until(check, 60)


def descendants(widget, kind):
    if isinstance(widget, kind):
        yield widget
    for child in widget.observe_children():
        yield from descendants(child, kind)


def words(widget):
    return [label.get_text() for label in descendants(widget, Gtk.Label) if label.is_visible()]


def assert_fits_a_phone(widget):
    assert widget.measure(Gtk.Orientation.HORIZONTAL, -1).minimum <= PHONE_WIDTH


def photograph(name):
    if os.environ.get("MCP_TEST_PICTURES"):
        later = time.monotonic() + 1
        wait_until(lambda: time.monotonic() > later)
        shell.photograph(name)


def make_form(required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": required}
    return McpGLibAdw.Form.new(mcp_glib.json_parse(json.dumps(schema), -1))


def value_of(form):
    return json.loads(mcp_glib.json_to_string(form.dup_value(), False))


def await_dialog(kind):
    def find():
        return [each for each in Gtk.Window.list_toplevels() if isinstance(each, kind)]

    return wait_until(lambda: [each for each in find() if each.get_visible()])[0]


def ask_to_visit(url, message="Log in"):
    call = mcp_glib.spawn(host.call_tool("web__visit", {"url": url, "message": message}))
    approval = await_dialog(McpGLibAdw.ApprovalDialog)
    assert_fits_a_phone(approval)
    approval.response("allow")
    approval.destroy()
    return call, await_dialog(McpGLibAdw.QuestionDialog)


def cancel(call, dialog):
    dialog.close()
    wait_until(call.done)
    assert call.result().text == "not opened"


def test_a_form_is_validated_as_the_user_types():
    form = make_form(["age"], age={"type": "integer", "minimum": 18})
    (row,) = descendants(form, Adw.EntryRow)
    for text in "", "ten", "17", "18.5":
        row.set_text(text)
        assert not form.get_valid(), text

    row.set_text("9223372036854775807")
    assert form.get_valid() and value_of(form) == {"age": 2**63 - 1}


def test_a_choice_can_be_taken_back():
    form = make_form(some={**CHOICES, "minItems": 1}, usual={**CHOICES, "default": ["tea"]})
    some, _, usual, _ = descendants(form, Gtk.CheckButton)
    some.set_active(True)
    assert value_of(form) == {"some": ["tea"], "usual": ["tea"]}

    some.set_active(False)
    usual.set_active(False)
    assert form.get_valid() and value_of(form) == {"usual": []}


def test_a_servers_text_is_no_markup_and_widens_nothing():
    kinds = {"type": "string"}, {"type": "boolean"}, {"enum": [LONG], "default": LONG}, CHOICES
    for kind in kinds:
        form = make_form(field={**kind, "title": LONG, "description": LONG})
        assert words(form).count(LONG) >= 2, kind
        assert_fits_a_phone(form)


def test_the_servers_page_fits_a_phone():
    host.add(LONG, ["/bin/false"])
    page = McpGLibAdw.ServersPage.new(host)
    window.set_content(page)
    next(descendants(page, Adw.ExpanderRow)).set_expanded(True)
    wait_until(lambda: LONG in words(page) and "Ready" in words(page))
    assert_fits_a_phone(page)
    photograph("servers-narrow")
    window.set_content(None)


def test_the_site_comes_before_the_servers_words():
    call, dialog = ask_to_visit("https://аpple.com/a", "\n" * 50 + LONG)  # noqa: RUF001
    site, warning, url, _ = words(dialog.get_extra_child())
    assert site == "xn--pple-43d.com" and "look like" in warning and url.endswith("pple.com/a")
    assert dialog.get_response_enabled("accept")
    assert_fits_a_phone(dialog)
    photograph("question-url")
    cancel(call, dialog)


def test_a_misleading_address_cannot_be_opened():
    for url in (
        "https://a.test\\@b.test/",
        "https://a.test@b.test/",
        "https://a.test/\u202e",
        "file:///",
    ):
        call, dialog = ask_to_visit(url)
        assert not dialog.get_response_enabled("accept"), url
        cancel(call, dialog)


leave_the_network()
with (
    tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    gnome_shell(Path(folder)) as shell,
):
    # GTK opens the display when it is imported.
    os.environ.update(shell.env)
    gi.require_versions({"Gtk": "4.0", "Adw": "1", "McpGLibAdw": "1"})
    Gtk, Adw, McpGLibAdw = (
        importlib.import_module(f"gi.repository.{name}") for name in ("Gtk", "Adw", "McpGLibAdw")
    )
    Adw.init()
    GLib.log_set_always_fatal(GLib.LogLevelFlags.LEVEL_CRITICAL)
    Adw.StyleManager.get_default().set_color_scheme(Adw.ColorScheme.FORCE_DARK)

    window = Adw.Window(default_width=PHONE_WIDTH, default_height=640)
    window.present()
    host = mcp_glib.Host()
    McpGLibAdw.attach(host, window)
    host.add("web", [sys.executable, str(Path(__file__).with_name("visit.py"))])
    wait_until(host.list_tools)
    sys.exit(main(collect(globals()), sys.argv[1:]))
