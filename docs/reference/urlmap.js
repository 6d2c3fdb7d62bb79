// SPDX-License-Identifier: LGPL-2.1-or-later

// Where the links into each namespace lead. The script of each page reads this.
globalThis.baseURLs = [
  ['Adw', 'https://gnome.pages.gitlab.gnome.org/libadwaita/doc/1-latest/'],
  ['GLib', 'https://docs.gtk.org/glib/'],
  ['GObject', 'https://docs.gtk.org/gobject/'],
  ['Gio', 'https://docs.gtk.org/gio/'],
  ['Gtk', 'https://docs.gtk.org/gtk4/'],
  ['Json', 'https://gnome.pages.gitlab.gnome.org/json-glib/'],
  ['McpGLib', '../libmcp-glib-1/'],
  ['Soup', 'https://libsoup.gnome.org/libsoup-3.0/'],
];
