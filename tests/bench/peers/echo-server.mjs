// SPDX-License-Identifier: LGPL-2.1-or-later
//
// examples/c/echo-server.c on the official TypeScript SDK, written as its manual shows.

import { setTimeout } from 'node:timers/promises';

import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

serveStdio(() => {
  const server = new McpServer({ name: 'echo', version: '1.0.0' });

  server.registerTool(
    'echo',
    { description: 'Returns the text', inputSchema: z.object({ text: z.string() }) },
    ({ text }) => ({ content: [{ type: 'text', text }] }),
  );
  server.registerTool(
    'sleep',
    { description: 'Waits', inputSchema: z.object({ ms: z.number().int().min(0) }) },
    async ({ ms }, context) => {
      await setTimeout(ms, undefined, { signal: context.mcpReq.signal });
      return { content: [{ type: 'text', text: 'done' }] };
    },
  );

  return server;
});
