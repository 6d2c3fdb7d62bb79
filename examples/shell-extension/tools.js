// SPDX-License-Identifier: LGPL-2.1-or-later
//
// What only the Shell can do, as the application org.mcpglib.Shell.

/* global global */

import Gio from 'gi://Gio';
import McpGLib from 'gi://McpGLib?version=1';
import Meta from 'gi://Meta';
import Shell from 'gi://Shell';
import St from 'gi://St';

const NAME = 'org.mcpglib.Shell';
const { CLIPBOARD } = St.ClipboardType;
const { Server, ToolError } = await import(McpGLib.MODULE_URI);

const windows = () => global.display.get_tab_list(Meta.TabList.NORMAL, null);

function listWindows() {
  const tracker = Shell.WindowTracker.get_default();

  return {
    windows: windows().map((window) => ({
      id: window.get_stable_sequence(),
      title: window.get_title(),
      application: tracker.get_window_app(window)?.get_id() ?? null,
      focused: window.has_focus(),
    })),
  };
}

function focusWindow({ id }) {
  const window = windows().find((each) => each.get_stable_sequence() === id);

  if (!window) throw new ToolError(`There is no window ${id}`, 'not_found');
  window.activate(global.display.get_current_time_roundtrip());
}

function readClipboard() {
  const clipboard = St.Clipboard.get_default();

  if (clipboard.get_mimetypes(CLIPBOARD).includes('x-kde-passwordManagerHint')) {
    throw new ToolError('The clipboard holds a password', 'denied');
  }
  return new Promise((resolve) => {
    clipboard.get_text(CLIPBOARD, (_, text) => resolve(text ?? ''));
  });
}

function writeClipboard({ text }) {
  St.Clipboard.get_default().set_text(CLIPBOARD, text);
}

/** Serves until the function that it returns is called. */
export function start() {
  const server = new Server('shell');
  const add = (name, handler, description, options) =>
    server.tool(name, { description, ...options }, handler);

  add('list_windows', listWindows, 'The open windows, the latest first', { readOnly: true });
  add('focus_window', focusWindow, 'Brings a window to the front', { input: { id: 'integer' } });
  add('read_clipboard', readClipboard, 'The text on the clipboard', { readOnly: true });
  add('write_clipboard', writeClipboard, 'Copies a text', { input: { text: 'string' } });

  server.raw.export_on_connection(Gio.DBus.session, `/${NAME.replaceAll('.', '/')}`);
  const owner = Gio.DBus.session.own_name(NAME, Gio.BusNameOwnerFlags.NONE, null, null);

  return () => {
    Gio.DBus.session.unown_name(owner);
    server.raw.close();
  };
}
