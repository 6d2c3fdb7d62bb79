// SPDX-License-Identifier: LGPL-2.1-or-later
//
// Usage: everything-http.mjs streamableHttp|sse
//
// Runs server-everything over HTTP and prints its URL. Left alone, it would listen on a fixed port
// of every interface.

import { Server } from 'node:net';

const transport = process.argv[2];
const listen = Server.prototype.listen;

Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => {
    const path = transport === 'sse' ? 'sse' : 'mcp';
    process.stdout.write(`http://127.0.0.1:${this.address().port}/${path}\n`);
  });
};
console.log = console.error;

await import(`@modelcontextprotocol/server-everything/dist/transports/${transport}.js`);
