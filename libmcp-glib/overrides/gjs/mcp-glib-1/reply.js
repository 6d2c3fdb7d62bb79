// SPDX-License-Identifier: LGPL-2.1-or-later

import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

import { ToolError } from './errors.js';
import { parse, stringify } from './json.js';

/** The result of a tool, a resource or a prompt. `json` is all of it, as it came. */
export class Reply {
  constructor(result) {
    this.raw = result;
    this.json = parse(result.dup_json_text());
    this.text = result.dup_text();
    this.data = this.json.structuredContent;
    this.isError = this.json.isError === true;
    this.contents = this.json.content ?? this.json.contents ?? this.json.messages ?? [];
  }

  /** The first image, sound or binary resource, as a Uint8Array. */
  get blob() {
    for (const item of this.contents) {
      const outer = item.content ?? item;
      const block = outer.resource ?? outer;
      const text = block.blob ?? block.data;

      if (text !== undefined) return GLib.base64_decode(text);
    }
    return null;
  }
}

// The text of structured content repeats it, so changed data is a whole new answer.
export function findChanges(reply) {
  const original = new Reply(reply.raw);
  const differs = (key) => stringify([reply[key]]) !== stringify([original[key]]);

  if (differs('data')) return reply.data;
  if (differs('text')) return reply.text;
  return differs('json') ? McpGLib.Result.new_from_json_text(stringify(reply.json)) : reply.raw;
}

function parseFailure(reply) {
  try {
    return parse(reply.contents[0].text);
  } catch {
    return null;
  }
}

/** With `check`, throws the failure that an error result tells of. */
export function toReply(result, check) {
  const reply = new Reply(result);

  if (!check || !reply.isError) return reply;

  const failure = parseFailure(reply);
  if (typeof failure?.error === 'string' && typeof failure.message === 'string')
    throw new ToolError(failure.message, failure.error, failure);
  throw new ToolError(reply.text);
}
