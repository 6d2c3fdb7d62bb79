// SPDX-License-Identifier: LGPL-2.1-or-later

// GJS has no search path for ES modules, but has one for overrides. This one only tells where the
// module is: `await import(McpGLib.MODULE_URI)`.

// eslint-disable-next-line no-unused-vars
function _init() {
  const { Gio } = imports.gi;

  const files = imports.searchPath.map((directory) =>
    Gio.File.new_for_commandline_arg(directory).resolve_relative_path('mcp-glib-1/index.js'),
  );
  const found = files.find((file) => file.query_exists(null));

  if (found) this.MODULE_URI = found.get_uri();
}
