// SPDX-License-Identifier: LGPL-2.1-or-later

// Usage: gjs -m script.js NAME.mcp.js
//
// Serves what the file exports as tools. mcp-glib-server runs a script through this.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';
import System from 'system';

import { describe } from './errors.js';
import { Server } from './server.js';

const file = Gio.File.new_for_path(System.programArgs[0]);

// The server passes the text that it has read. If the file has changed since, a copy is run.
async function load() {
  const encoded = GLib.getenv('MCP_GLIB_SCRIPT');

  GLib.unsetenv('MCP_GLIB_SCRIPT');
  if (encoded === null || GLib.base64_encode(file.load_contents(null)[1]) === encoded)
    return import(file.get_uri());

  const [copy, stream] = Gio.File.new_tmp('XXXXXX.mcp.js');
  try {
    stream.output_stream.write_all(GLib.base64_decode(encoded), null);
    stream.close(null);
    return await import(copy.get_uri());
  } finally {
    copy.delete(null);
  }
}

// A tool is an object with `run` and the options, or a function that has the options.
function add(server, name, value) {
  const { run = value, ...options } = Object(value);

  if (typeof run !== 'function' || name.startsWith('_')) return;
  if (run.length > 0 && !options.input && !options.inputSchema)
    throw new TypeError(`${name} takes arguments, so it needs an input, as { text: 'string' }`);
  server.tool(name, options, run);
}

const server = new Server(file.get_basename().replace(/\.mcp\.js$/, ''));

McpGLib.stdio_claim();
try {
  for (const [name, value] of Object.entries(await load())) add(server, name, value);
} catch (error) {
  const line = error?.fileName?.endsWith('.mcp.js') ? error.lineNumber : 1;

  printerr(`${file.get_path()}:${line}: ${describe(error)}`);
  System.exit(1);
}
await server.run();
