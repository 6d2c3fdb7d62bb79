// SPDX-License-Identifier: LGPL-2.1-or-later
//
// An echo server on the official TypeScript SDK: on stdio, or with --http PORT on stateless HTTP.

import { setTimeout } from 'node:timers/promises';

import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

// Over HTTP there is a server for each request, so the schemas are made once, outside it.
const echo = { description: 'Returns the text', inputSchema: z.object({ text: z.string() }) };
const sleep = { description: 'Waits', inputSchema: z.object({ ms: z.number().int().min(0) }) };

function create() {
  const server = new McpServer({ name: 'echo', version: '1.0.0' });

  server.registerTool('echo', echo, ({ text }) => ({ content: [{ type: 'text', text }] }));
  server.registerTool('sleep', sleep, async ({ ms }, context) => {
    await setTimeout(ms, undefined, { signal: context.mcpReq.signal });
    return { content: [{ type: 'text', text: 'done' }] };
  });

  return server;
}

async function serveHttp(port) {
  const { createServer } = await import('node:http');
  const handler = createMcpHandler(create, { responseMode: 'json' });

  createServer(async (request, response) => {
    const { method, headers, url } = request;
    let body = '';

    for await (const chunk of request.setEncoding('utf8')) body += chunk;
    const reply = await handler.fetch(
      new Request(`http://${headers.host}${url}`, { method, headers }),
      { parsedBody: JSON.parse(body) },
    );

    response.statusCode = reply.status;
    response.setHeaders(reply.headers).end(await reply.text());
  }).listen(port, '127.0.0.1');
}

if (process.argv[2] === '--http') {
  await serveHttp(Number(process.argv[3]));
} else {
  // The default limit is too low for the 10 MiB echo.
  const limits = { maxBufferSize: 16 * 1024 * 1024 };

  serveStdio(create, { transport: new StdioServerTransport(process.stdin, process.stdout, limits) });
}
