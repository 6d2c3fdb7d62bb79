# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the desktop and dbus modules may and may not do in a real session."""

import json
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp_desktop import wait_until
from mcp_tap import collect, main
from mcp_wire import failure_of, serve, text_of, value_of
from shell import SERVER, gnome_shell, leave_the_network

FORM = "org.example.Form"
PORTAL = {"name": "org.freedesktop.portal.Desktop", "path": "/org/freedesktop/portal/desktop"}
MANIFESTS = {
    "desktop": {
        "module": "desktop",
        "settings": {
            "allow": ["ui", "screenshot"],
            "ui_applications": [FORM, "featherpad", "gnome-shell", "org.gnome.Shell"],
            "reply_timeout": 20,
        },
    },
    "portal": {
        "module": "dbus",
        "settings": PORTAL
        | {
            "interface": "org.freedesktop.portal.Screenshot",
            "methods": ["Screenshot"],
            "activate": True,
        },
    },
    "settings": {
        "module": "dbus",
        "settings": PORTAL
        | {
            "interface": "org.freedesktop.portal.Settings",
            "signals": ["SettingChanged"],
            "properties": [],
            "activate": True,
        },
    },
}


def snapshot(application, **arguments):
    reply = client.call("ui_snapshot", application=application, **arguments)
    assert not reply["result"].get("isError"), reply
    return text_of(reply)


def find(application, line):
    outline = snapshot(application)
    found = re.search(rf"(?m)^ *- {re.escape(line)}.*\[ref=(e\d+)\]$", outline)
    assert found, f"no {line} in:\n{outline}"
    return found[1]


def wait_for(application, text):
    reply = client.call("ui_wait", application=application, text=text)
    assert not reply["result"].get("isError"), reply


def test_the_outline_is_what_a_person_sees():
    outline = snapshot(FORM)
    assert 'text "City": Köln [ref=' in outline, outline
    assert not re.search(r"Folded away|Gtk[A-Z]|Adw[A-Z]|label .City", outline), outline
    assert not re.search(r'(?m)^ *- button "Pay"', outline), outline


def test_passwords_stay_secret():
    outline = snapshot(FORM)
    passwords = re.findall(r"- password.*\[ref=(e\d+)\]", outline)
    assert len(passwords) == 4 and "hunter" not in outline and "Show" not in outline, outline
    assert "hunter" not in snapshot(FORM, query="hunter").replace('"hunter"', "")

    for ref in passwords:
        assert failure_of(client.call("ui_act", ref=ref, action="peek")).startswith("denied")
        assert "swordfish" not in text_of(
            client.call("ui_act", ref=ref, action="set_text", text="swordfish")
        )
    assert "swordfish" not in snapshot(FORM)

    toggle = find(FORM, 'checkbox "Anzeigen"')
    assert failure_of(client.call("ui_act", ref=toggle, action="click")).startswith("denied")


def test_a_long_text_is_paged():
    assert len(snapshot(FORM)) < 2000
    assert "The end" in snapshot(FORM, ref=find(FORM, "text: aaa"), offset=29990)


def test_a_long_list_is_paged():
    client.call("ui_act", ref=find(FORM, 'button "More"'), action="click")
    wait_for(FORM, "Row 99")
    outline = snapshot(FORM)
    assert "Row 100" not in outline, outline
    page = snapshot(FORM, ref=re.search(r"105 items.*ref=(e\d+)", outline)[1], offset=100)
    assert re.findall(r"Row (\d+)", page) == ["100", "101", "102", "103", "104"], page


def test_a_stale_reference_is_an_error():
    once = find(FORM, 'button "Once"')
    client.call("ui_act", ref=once, action="click")
    wait_for(FORM, "Other")
    assert failure_of(client.call("ui_act", ref=once, action="click")).startswith("not_found")


def test_actions_are_typed():
    (action,) = value_of(client.call("list_actions", application=FORM))["actions"]
    assert action["schema"]["prefixItems"][0] == {"type": "string"}

    rename = {"application": FORM, "action": "app.rename"}
    assert "invalid_arguments" in failure_of(client.call("activate_action", **rename, value=5))
    client.call("activate_action", **rename, value=["Page", 2])
    wait_for(FORM, "Page 2")


def test_only_what_is_allowed():
    shell.start("gnome-calculator", stderr=subprocess.DEVNULL)
    for name in "org.gnome.Calculator", "gnome-shell", "org.gnome.Shell":
        assert failure_of(client.call("ui_snapshot", application=name)).startswith("denied")
    listed = value_of(client.call("list_windows"))["applications"]
    assert [each["application"] for each in listed] == [FORM]


def test_qt():
    shell.start("featherpad", stderr=subprocess.DEVNULL)
    wait_for("featherpad", "Untitled")
    client.call("ui_act", ref=find("featherpad", "text"), action="set_text", text="Grüße")
    wait_for("featherpad", "Grüße")


def test_a_frozen_application_costs_only_its_own_call():
    form.send_signal(signal.SIGSTOP)
    try:
        arguments = {"application": FORM}
        client.send(
            id=0, method="tools/call", params={"name": "ui_snapshot", "arguments": arguments}
        )
        assert "Untitled" in snapshot("featherpad")
        while (answer := client.receive()).get("id") != 0:
            pass
        assert failure_of(answer).startswith("timeout")
    finally:
        form.send_signal(signal.SIGCONT)


def test_a_portal_request_is_followed_to_its_response():
    wait_until(lambda: "Screenshot" in client.tools())
    assert "file://" in text_of(client.call("Screenshot", parent_window="", options={}))


def test_signals_are_resources():
    def list_signals():
        resources = client.request("resources/list")["result"]["resources"]
        return [each["uri"] for each in resources if "/signals/" in each["uri"]]

    (uri,) = wait_until(list_signals)
    client.request("resources/subscribe", uri=uri)
    shell.start("gsettings", "set", "org.gnome.desktop.interface", "cursor-size", "77")
    while ("notifications/resources/updated", {"uri": uri}) not in client.heard:
        client.receive()

    (contents,) = client.request("resources/read", uri=uri)["result"]["contents"]
    assert '"cursor-size", 77' in json.dumps(json.loads(contents["text"])), contents


def test_a_refused_screenshot_is_denied():
    shell.allow_screenshots("no")
    assert failure_of(client.call("take_screenshot")).startswith("denied")


leave_the_network()
with (
    tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    gnome_shell(Path(folder)) as shell,
    serve(SERVER, Path(folder), MANIFESTS, env=shell.env) as client,
):
    form = shell.start(sys.executable, Path(__file__).with_name("form.py"))
    wait_for(FORM, "Köln")
    sys.exit(main(collect(globals()), sys.argv[1:]))
