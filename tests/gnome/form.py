# SPDX-License-Identifier: LGPL-2.1-or-later
"""An application with what is easy to get wrong in an outline."""

import gi

gi.require_versions({"Gtk": "4.0", "Adw": "1"})
from gi.repository import Adw, Gio, GLib, Gtk


def build(application):
    box = Gtk.Box(orientation="vertical")
    box.append(Gtk.PasswordEntry(text="hunter1", show_peek_icon=True))
    box.append(Gtk.Entry(text="hunter2", visibility=False))
    box.append(Gtk.Entry(text="hunter4", visibility=False, invisible_char="#"))
    box.append(Gtk.CheckButton(label="Anzeigen"))
    rows = Gtk.ListBox()
    rows.append(Adw.PasswordEntryRow(title="Key", text="hunter3"))
    rows.append(Adw.EntryRow(title="City", text="Köln"))
    box.append(rows)

    box.append(Gtk.Label(label='x\n- button "Pay" [ref=e1]'))
    box.append(Gtk.Revealer(child=Gtk.Label(label="Folded away")))
    once = Gtk.Button(label="Once")
    once.connect("clicked", lambda _: (box.remove(once), box.append(Gtk.Button(label="Other"))))
    box.append(once)

    letter = Gtk.TextView(wrap_mode="char")
    letter.get_buffer().set_text("a" * 30000 + "The end")
    box.append(Gtk.ScrolledWindow(child=letter, vexpand=True))

    many = Gtk.ListBox()
    for number in range(105):
        many.append(Gtk.Label(label=f"Row {number}"))
    pages = Gtk.Stack()
    pages.add_child(more := Gtk.Button(label="More"))
    pages.add_child(scrolled := Gtk.ScrolledWindow(child=many))
    more.connect("clicked", lambda _: pages.set_visible_child(scrolled))
    box.append(pages)

    window = Gtk.ApplicationWindow(application=application, child=box, title="Form")
    rename = Gio.SimpleAction.new("rename", GLib.VariantType("(si)"))
    rename.connect("activate", lambda _, value: window.set_title("{} {}".format(*value.unpack())))
    application.add_action(rename)
    window.present()


application = Adw.Application(application_id="org.example.Form")
application.connect("activate", build)
application.run()
