// SPDX-License-Identifier: LGPL-2.1-or-later
//
// Usage: server.mjs [http]
//
// A server on the official TypeScript SDK, with the same features as server.py. Over HTTP it
// prints its URL.

import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';

import {
  McpServer,
  acceptedContent,
  createMcpHandler,
  inputRequired,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const say = (text) => ({ content: [{ type: 'text', text }] });

function create() {
  const server = new McpServer({ name: 'typescript', version: '1.0.0' });
  const person = z.object({ name: z.string() });

  server.registerTool('echo', { inputSchema: z.object({ text: z.string() }) }, ({ text }) =>
    say(text),
  );
  server.registerTool('count', {}, async ({ mcpReq }) => {
    for (const progress of [1, 2, 3]) {
      const params = { progressToken: mcpReq._meta.progressToken, progress, total: 3 };
      await mcpReq.notify({ method: 'notifications/progress', params });
    }
    return say('counted');
  });
  server.registerTool('hang', {}, () => new Promise(() => {}));
  server.registerTool('die', {}, () => process.kill(process.pid, 'SIGKILL'));
  server.registerTool('greet', {}, ({ mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, 'who', person);
    const who = inputRequired.elicit({ message: 'Who?', requestedSchema: person });
    return answer ? say(`Hello, ${answer.name}`) : inputRequired({ inputRequests: { who } });
  });
  server.registerResource('note', 'test://note', {}, (uri) => ({
    contents: [{ uri: uri.href, text: 'A note' }],
  }));
  server.registerPrompt('review', { argsSchema: z.object({ text: z.string() }) }, ({ text }) => ({
    messages: [{ role: 'user', content: { type: 'text', text } }],
  }));

  return server;
}

function serveHttp() {
  const handler = createMcpHandler(create);
  const http = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on('close', () => gone.abort());

    const { method, headers } = request;
    const body = method === 'POST' ? Readable.toWeb(request) : undefined;
    const options = { method, headers, body, duplex: 'half', signal: gone.signal };
    const reply = await handler.fetch(new Request(`http://${headers.host}${request.url}`, options));

    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    await pipeline(reply.body ?? [], response).catch(() => response.destroy());
  });

  http.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
}

if (process.argv[2] === 'http') serveHttp();
else serveStdio(create);
