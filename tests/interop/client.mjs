// SPDX-License-Identifier: LGPL-2.1-or-later
//
// Usage: client.mjs REVISION (URL | COMMAND [ARG…])
//
// Uses the fixture server through the official TypeScript client.

import assert from 'node:assert/strict';

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [revision, target, ...args] = process.argv.slice(2);
const stateless = revision >= '2026-07-28';

const client = new Client(
  { name: 'interop', version: '1' },
  {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: stateless ? 'auto' : 'legacy' },
  },
);
const call = (name, values, options) => client.callTool({ name, arguments: values }, options);
const failureOf = (result) => (result.isError ? JSON.parse(result.content[0].text) : {});

client.setRequestHandler('elicitation/create', () => ({
  action: 'accept',
  content: { name: 'Ada' },
}));
await client.connect(
  target.startsWith('http://')
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args, env: process.env }),
);
assert.equal(client.getNegotiatedProtocolVersion(), revision);

// The client follows the pages by itself.
const { tools } = await client.listTools();
assert.deepEqual(tools.find((tool) => tool.name === 'echo').inputSchema.required, ['text']);
assert.ok(tools.some((tool) => tool.name === 'ask_in_turn'));

assert.equal((await call('echo', { text: 'é😀\n' })).content[0].text, 'é😀\n');
assert.deepEqual((await call('structured', { sum: 3 })).structuredContent, { sum: 3 });
assert.deepEqual(
  (await call('content')).content.map((block) => block.type),
  ['text', 'image', 'audio', 'resource_link', 'resource', 'resource'],
);

const texts = Array.from({ length: 50 }, (_, i) => `call ${i}`);
const results = await Promise.all(texts.map((text) => call('echo', { text })));
assert.deepEqual(results.map((result) => result.content[0].text), texts);

assert.equal(failureOf(await call('echo', {})).error, 'invalid_arguments');
assert.equal(failureOf(await call('hold_structured', { timeout: 0.01 })).error, 'timeout');
await assert.rejects(call('unheard_of'), { code: -32602 });

// A call that never ends reports progress, and is cancelled because of it.
const controller = new AbortController();
await assert.rejects(
  call('heartbeat', {}, { signal: controller.signal, onprogress: () => controller.abort() }),
);
assert.ok(controller.signal.aborted);

assert.equal((await call('ask')).content[0].text, 'Ada');
assert.equal((await call('ask_in_turn', { rounds: 2 })).structuredContent.runs, 3);

assert.equal((await client.readResource({ uri: 'test://users/a%20b' })).contents[0].text, 'a b');
const prompt = await client.getPrompt({ name: 'greet', arguments: { name: 'Ada' } });
assert.equal(prompt.messages[0].content.text, 'Greet Ada');

await client.close();
console.log('done');
