// SPDX-License-Identifier: LGPL-2.1-or-later

// Usage: client.js URL | COMMAND [ARG…]
// Uses all of the GJS client against one of the servers in fixtures/.

import Gio from 'gi://Gio';
import McpGLib from 'gi://McpGLib?version=1';

const { Client, ToolError } = await import(McpGLib.MODULE_URI);

function expect(actual, expected) {
  const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));

  if (got !== wanted) throw new Error(`Expected ${wanted}, but got ${got}`);
}

function rejection(promise) {
  return promise.then(
    () => Promise.reject(new Error('Expected a rejection')),
    (error) => error,
  );
}

const isUrl = ARGV.length === 1;
const client = new Client(isUrl ? ARGV[0] : ARGV, {
  headers: isUrl ? { Authorization: 'Bearer secret' } : {},
  onForm: async ({ message }) => (message === 'Sure?' ? true : { name: 'Ada' }),
  onSampling: () => 'hi',
  onUrl: () => false,
  roots: ['file:///a'],
  probeTimeout: 60,
});

await client.open();
await client.ping();
expect((await client.listTools()).filter(({ name }) => name === 'add').length, 1);
expect((await client.listResources()).length, 2);
expect((await client.listTemplates()).length, 1);
expect((await client.listPrompts())[0].name, 'review');
expect((await client.request('prompts/list')).prompts.length, 1);

const sums = await Promise.all([1, 2].map((a) => client.callTool('add', { a })));
expect(sums.map(({ data }) => data.total), [11, 12]);

expect([...(await client.readResource('test://blob')).blob], [0, 255]);
expect((await client.getPrompt('review', { code: 7 })).text, 'Be kind: 7\nGladly');
expect(await client.complete('review', 'tone', 'k'), ['kind']);
expect((await client.callTool('interview')).data, ['Ada', true, 1]);
expect((await client.callTool('survey')).data, ['hi', ['file:///a'], false]);

const refusal = await rejection(client.callTool('refuse'));
expect([refusal instanceof ToolError, refusal.kind, refusal.message], [true, 'denied', 'Not yours']);
expect((await client.callTool('refuse', {}, { check: false })).isError, true);

const events = [];
const note = (...args) => events.push(args);
await client.callTool('count', {}, { onProgress: note, onLog: note });
expect(events[0], [1, 2, 'step 1']);
expect(events.filter(([level]) => level === 'notice'), [['notice', { counted: 2 }]]);

let task;
await client.callTool('work', {}, { onTask: (id) => (task = id) });
expect((await client.waitTask(task)).text, task);

const updated = new Promise((resolve) => {
  client.raw.connect('resource-updated', (_raw, uri) => resolve(uri));
});
await client.subscribe('test://text');
await client.callTool('touch');
expect(await updated, 'test://text');

const cancellable = new Gio.Cancellable();
const onProgress = () => cancellable.cancel();
const cancelled = await rejection(client.callTool('hang', {}, { cancellable, onProgress }));
expect(cancelled.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED), true);

const late = await rejection(client.callTool('hang', {}, { timeout: 0.1 }));
expect(late.matches(McpGLib.client_error_quark(), McpGLib.ClientError.TIMEOUT), true);

await client.close();
print('passed');
