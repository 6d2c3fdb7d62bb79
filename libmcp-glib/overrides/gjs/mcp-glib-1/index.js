// SPDX-License-Identifier: LGPL-2.1-or-later

// MCP servers and clients with plain objects and promises, on top of the McpGLib typelib.

export { Client } from './client.js';
export { Context } from './context.js';
export { InputRequired, ToolError } from './errors.js';
export { Reply } from './reply.js';
export { Host } from './host.js';
export { audio, image, message } from './results.js';
export { Server } from './server.js';
