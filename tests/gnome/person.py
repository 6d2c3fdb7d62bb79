# SPDX-License-Identifier: LGPL-2.1-or-later
"""Stands in for the user, through libatspi: our own tools may not touch these windows."""

import os
from contextlib import suppress

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, GLib
from mcp_desktop import wait_until


def is_shown(node):
    if "Component" in node.get_interfaces() and node.get_extents(Atspi.CoordType.WINDOW).width == 0:
        return False
    return node.get_state_set().contains(Atspi.StateType.VISIBLE)


def walk(node):
    node.clear_cache()
    yield node
    for index in range(node.get_child_count()):
        child = node.get_child_at_index(index)
        if child and is_shown(child):
            yield from walk(child)


class Person:
    def __init__(self, shell, process):
        os.environ.update(shell.env)
        self.process = process

    def look(self):
        desktop = Atspi.get_desktop(0)
        desktop.clear_cache()
        with suppress(GLib.Error, AttributeError):
            for index in range(desktop.get_child_count()):
                application = desktop.get_child_at_index(index)
                if application and application.get_process_id() == self.process.pid:
                    return [
                        (node, node.get_role_name(), f"{node.get_name()} {node.get_description()}")
                        for node in walk(application)
                    ]
        return []

    def find(self, text, role=""):
        """Waits for a control whose name has that text. Of several, it is the last."""

        def search():
            assert self.process.poll() is None, "the program has ended"
            return [node for node, kind, name in self.look() if role in kind and text in name]

        try:
            return wait_until(search)[-1]
        except AssertionError as error:
            seen = [f"{kind}: {name}" for _, kind, name in self.look() if name.strip()]
            raise AssertionError(f"no {role} {text!r} in {seen}") from error

    def press(self, text, role="button"):
        control = self.find(text, role)
        wait_until(lambda: control.get_state_set().contains(Atspi.StateType.SENSITIVE))
        assert control.do_action(0)

    def type(self, field, text, role="text"):
        assert self.find(field, role).set_text_contents(text)

    def read(self, field):
        return Atspi.Text.get_text(self.find(field, "text"), 0, -1)

    def choose(self, text, page):
        """Selects a row until that page shows, since the list may change at any moment."""

        def select():
            row = self.find(text, "label")
            with suppress(GLib.Error, AttributeError):
                while row.get_role() != Atspi.Role.LIST_ITEM:
                    row = row.get_parent()
                Atspi.Selection.select_child(row.get_parent(), row.get_index_in_parent())
            return any(page in name for _, _, name in self.look())

        wait_until(select)
