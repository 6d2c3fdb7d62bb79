// SPDX-License-Identifier: LGPL-2.1-or-later

// A handler and a client that make garbage, so that calls arrive while it is being collected.

import McpGLib from 'gi://McpGLib?version=1';

const { Client, Server } = await import(McpGLib.MODULE_URI);
const N_ROWS = 20000;
const server = new Server('garbage');

server.tool('rows', {}, () => {
  return Array.from({ length: N_ROWS }, (_, id) => ({ id, name: `row ${id}` })).length;
});

const client = new Client(server);
const kept = [];

// What outlives a few calls gets to the part of the heap that is collected in slices.
for (let n = 0; n < 400; n++) {
  const { text } = await client.callTool('rows', {}, { timeout: 60 });

  if (text !== String(N_ROWS)) throw new Error(text);
  kept[n % 20] = Array.from({ length: N_ROWS }, (_, id) => ({ id }));
}
await client.close();
