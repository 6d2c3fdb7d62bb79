#!/usr/bin/env -S gjs -m
// SPDX-License-Identifier: LGPL-2.1-or-later

// An MCP server on stdio with two tools: one answers at once, the other later.

import McpGLib from 'gi://McpGLib?version=1';

const { Server } = await import(McpGLib.MODULE_URI);
const server = new Server('echo-server');

server.tool(
  'echo',
  { description: 'Returns the text that it is given', input: { text: 'string' }, readOnly: true },
  ({ text }) => text,
);

server.tool(
  'sleep',
  { description: 'Answers after a number of milliseconds', input: { ms: 'number' }, readOnly: true },
  async ({ ms }, context) => {
    await context.sleep(ms / 1000);
    return 'done';
  },
);

await server.run();
