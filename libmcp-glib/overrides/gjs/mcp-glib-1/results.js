// SPDX-License-Identifier: LGPL-2.1-or-later

// What a handler returns, as the answer to its request.

import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

import { newProtocolError } from './errors.js';
import { clean, stringify } from './json.js';
import { findChanges, Reply } from './reply.js';

const { Content, Result } = McpGLib;
const ROLES = { user: McpGLib.Role.USER, assistant: McpGLib.Role.ASSISTANT };

/** Makes an image of a Uint8Array or GLib.Bytes. */
export function image(data, mimeType = 'image/png') {
  return Content.new_image(data, mimeType);
}

/** Makes a sound of a Uint8Array or GLib.Bytes. */
export function audio(data, mimeType = 'audio/wav') {
  return Content.new_audio(data, mimeType);
}

/** Makes a message of a prompt, from the 'user' or the 'assistant'. */
export function message(role, value) {
  if (!Object.hasOwn(ROLES, role))
    throw new TypeError(`A role is 'user' or 'assistant', not '${role}'`);

  const content = toContent(value, 'result:prompt');
  content.set_role(ROLES[role]);
  return content;
}

function isBytes(value) {
  return value instanceof Uint8Array || value instanceof GLib.Bytes;
}

function toContent(value, uri, mimeType) {
  if (value instanceof Content) return value;
  if (isBytes(value))
    return Content.new_blob_resource(uri, mimeType ?? 'application/octet-stream', value);
  return Content.new_text(typeof value === 'string' ? clean(value) : stringify(value));
}

function returnBlocks(request, values, uri, mimeType) {
  const result = Result.new();

  for (const value of values) result.add(toContent(value, uri, mimeType));
  request.return_result(result);
}

// Gives the blocks that a value stands for, or null if it is data.
function asBlocks(value) {
  if (value === undefined || value === null) return [];
  if (value instanceof Content || isBytes(value)) return [value];
  if (Array.isArray(value) && value.some((item) => item instanceof Content)) return value;
  return null;
}

export function answerTool(request, value) {
  if (value instanceof Reply) return answerTool(request, findChanges(value));
  if (typeof value === 'string') return request.return_text(clean(value));
  if (value instanceof Result) return request.return_result(value);

  const blocks = asBlocks(value);
  if (blocks === null) return request.return_structured_text(stringify(value));
  return returnBlocks(request, blocks, `result:${request.get_name()}`);
}

export function answerPrompt(request, value) {
  if (value instanceof Result) return request.return_result(value);

  const messages = Array.isArray(value) ? value : (asBlocks(value) ?? [value]);
  if (messages.some((each) => each?.constructor === Object))
    throw new TypeError('A prompt gives text or message(role, content), not an object');
  return returnBlocks(request, messages, 'result:prompt');
}

export function answerResource(request, value, mimeType) {
  const uri = request.get_name();

  if (value === undefined || value === null)
    throw newProtocolError(McpGLib.ProtocolError.RESOURCE_NOT_FOUND, `No resource ${uri}`);
  if (typeof value === 'string') return request.return_text(clean(value));
  if (value instanceof Result) return request.return_result(value);

  const blocks = asBlocks(value) ?? [
    Content.new_text_resource(uri, mimeType ?? 'application/json', stringify(value)),
  ];
  return returnBlocks(request, blocks, uri, mimeType);
}

export function answerCompletion(request, values) {
  request.return_completions([...(values ?? [])].map((value) => clean(String(value))));
}

export function answerMethod(request, value) {
  request.return_json(stringify(value ?? {}), null);
}
