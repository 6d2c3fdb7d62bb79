// SPDX-License-Identifier: LGPL-2.1-or-later

// What JSON or a schema cannot express has to be an error, with a server in this process.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

const { Client, Reply, Server, ToolError } = await import(McpGLib.MODULE_URI);

async function expect(pattern, func) {
  let text;

  try {
    text = await func();
  } catch (error) {
    text = `throws ${error.message}`;
  }
  if (!pattern.test(text)) throw new Error(`Expected ${pattern} of ${func}, but got ${text}`);
}

function connectTo(server) {
  const listener = new Gio.SocketListener();
  const loopback = Gio.InetSocketAddress.new_from_string('127.0.0.1', 0);
  const { SocketProtocol, SocketType } = Gio;
  const [, address] = listener.add_address(loopback, SocketType.STREAM, SocketProtocol.TCP, null);
  const stream = new Gio.SocketClient({ enableProxy: false }).connect(address, null);

  server.serve(listener.accept(null)[0]);
  listener.close();
  return new Client(stream, {
    probeTimeout: 60,
    onForm: ({ requestedSchema }) => ({ size: requestedSchema.properties.size.type }),
  });
}

const server = new Server('mistakes');
const client = connectTo(server);
const nothing = () => {};

async function call(handler) {
  const tool = server.tool('it', handler);

  try {
    return (await client.callTool('it')).text;
  } finally {
    server.remove(tool);
  }
}

class Point {
  x = 1;
}

const values = [new Point(), 5n, new Float32Array([1.5]), new GLib.Bytes([97]), { constructor: 1 }];
await expect(/^\[{"x":1},5,\[1.5\],"YQ==",{"constructor":1}\]$/, () => call(() => values));

for (const [pattern, value] of [
  [/^throws .*Generator cannot/, (function* () {})()],
  [/^throws .*await is missing/, Promise.resolve()],
  [/^throws .*Error cannot/, new Error()],
  [/^throws .*GVariant cannot/, new GLib.Variant('s', 'a')],
  [/^throws .*GCancellable cannot/, new Gio.Cancellable()],
  [/^{"value":1152921504606846976}$/, 2n ** 60n],
])
  await expect(pattern, () => call(() => ({ value })));

for (const [pattern, thrown] of [
  [/^throws {"code":1}$/, { code: 1 }],
  [/^throws {}$/, Object.create(null)],
  [/^throws .*no text/, { big: 1n }],
  [/^throws Not yours$/, new ToolError('Not yours', 'denied', { owner: undefined })],
])
  await expect(pattern, () => call(() => Promise.reject(thrown)));

for (const options of [
  { input: { text: String } },
  { input: { user: { name: 'string' } } },
  { input: { type: 'object', properties: { text: { type: 'string' } } } },
  { inputSchema: { text: 'string' } },
  { outputSchema: { text: 'string' } },
])
  await expect(/^throws .*not a JSON Schema/, () => server.tool('it', options, nothing));

await expect(/^throws The arguments are/, () => server.tool(nothing));
await expect(/^throws .*needs a name/, () => new Server({ name: 'a' }));
await expect(/^throws The target is/, () => new Client({ command: 'a' }));
await expect(/^throws headers go/, () => new Client(['true'], { headers: { A: 'b' } }));
await expect(/^throws env and cwd go/, () => new Client(client.raw, { env: { A: 'b' } }));
await expect(/^throws timeout is/, () => server.tool('it', { timeout: -1 }, nothing));

const ask = (fields) => call((_args, context) => context.ask('Which?', fields));
await expect(/^{"size":"string"}$/, () => ask({ size: { enum: ['string', 'rope'] } }));
await expect(/^throws .*size: a form has only/, () => ask({ size: 'object' }));

server.prompt('greet', () => ({ messages: [] }));
await expect(/^throws .*message\(role/, () => client.getPrompt('greet'));

server.prompt('echo', { input: { text: 'string?' } }, ({ text }) => text ?? 'none');
await expect(/^true$/, async () => {
  const reply = await client.getPrompt('echo', { text: undefined });

  return reply instanceof Reply && reply.text === 'none';
});

await client.close();
server.close();
print('passed');
