// SPDX-License-Identifier: LGPL-2.1-or-later

// Middleware, mounting, a store and a host, with the servers in this process where they can be.

import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import McpGLib from 'gi://McpGLib?version=1';

const { Client, Host, Server, ToolError } = await import(McpGLib.MODULE_URI);

function check(actual, expected) {
  if (actual !== expected) throw new Error(`${actual} is not ${expected}`);
}

const records = new Map();
const Store = GObject.registerClass(
  class extends McpGLib.Store {
    vfunc_read(operation) {
      const record = records.get(operation.get_key());

      if (record) operation.return_record(...record);
      else operation.return_absent();
      return true;
    }

    vfunc_swap(operation) {
      const version = records.get(operation.get_key())?.at(-1) ?? 0;
      const record = [operation.get_value(), operation.get_expiry(), operation.get_holder()];

      if (version === operation.get_version())
        records.set(operation.get_key(), [...record, version + 1]);
      operation.return_swapped(version === operation.get_version());
      return true;
    }
  },
);

const inner = new Server('inner');
const server = new Server('outer', { store: new Store() });
const options = { input: { n: 'integer' }, destructive: true };

inner.tool('next', options, ({ n }) => ({ n: BigInt(n) + 1n, secret: 'x' }));
inner.resource('note://a', () => 'text');
server.mount(inner, 'in');
server.tool('read', { idempotency: true }, async (_, context) => {
  return (await context.readResource('note://a')).text;
});
server.tool('again', {}, (_, context) => context.callTool('in_next', { n: 1 }));
server.method('example.org/count', ({ text }) => ({ count: text.length }));
server.middleware(async (call, next) => {
  if (call.arguments.n < 0) throw new ToolError('No debts', 'denied');

  const reply = await next();
  delete reply.data?.secret;
  return reply;
});

const client = new Client(server);
const reply = await client.callTool('in_next', { n: 2n ** 63n });

check(reply.data.n, 2n ** 63n + 1n);
check(reply.text, '{"n":9223372036854775809}');
check((await client.listTools())[0].annotations.destructiveHint, true);
check(await client.callTool('in_next', { n: -1 }).catch((error) => error.kind), 'denied');
check((await client.callTool('read', { 'idempotency_key': 'k' })).text, 'text');
check(records.size, 1);
check((await client.callTool('again')).data.n, 2);
check((await client.request('example.org/count', { text: 'abc' })).count, 3);
await client.close();

const host = new Host({ onApprove: (tool, { text }) => tool.server === 'd' && text === 'yes' });

host.add('d', [`${GLib.getenv('MCP_BUILD_ROOT')}/server/mcp-glib-server`, '--plugin=diagnostics']);
await host.wait(60);
check(host.listTools()[0].name, 'd__echo');
check((await host.callTool('d__echo', { text: 'yes' })).text, 'yes');
check(await host.callTool('d__echo', { text: 'no' }).catch((error) => error.kind), 'denied');
await host.close();
