// SPDX-License-Identifier: LGPL-2.1-or-later

import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

import { clean, toNode } from './json.js';

/**
 * A failure of a call. A handler throws it on purpose, and a client for an error result.
 * `kind` is such as 'not_found' or 'denied', and `details` are further members of the failure.
 */
export class ToolError extends Error {
  constructor(message, kind = 'failed', details = {}) {
    super(message);
    this.name = 'ToolError';
    this.kind = kind;
    this.details = details;
  }
}

/** Leaves a handler whose question has no answer yet. A `catch` has to throw it on. */
export class InputRequired extends ToolError {
  constructor() {
    super('A question has no answer yet', 'input_required');
    this.name = 'InputRequired';
  }
}

function newError(kind, message) {
  const code = McpGLib.Error[kind.toUpperCase()] ?? McpGLib.Error.FAILED;

  return GLib.Error.new_literal(McpGLib.error_quark(), code, clean(message));
}

export function newProtocolError(code, message) {
  return GLib.Error.new_literal(McpGLib.protocol_error_quark(), code, clean(message));
}

/** Gives what to throw for the failure of a call from inside. Its `inner` has the details. */
export function fromInnerError(error) {
  if (error.domain !== McpGLib.error_quark()) return error;

  const kind = Object.keys(McpGLib.Error).find((key) => McpGLib.Error[key] === error.code);
  const thrown =
    kind === 'INPUT_REQUIRED' ? new InputRequired() : new ToolError(error.message, kind?.toLowerCase());
  return Object.assign(thrown, { inner: error });
}

/** Gives words for anything that can be thrown. */
export function describe(thrown) {
  try {
    const isData = [undefined, Object.prototype.toString].includes(thrown?.toString);

    return clean(thrown && isData ? JSON.stringify(thrown) : thrown);
  } catch {
    return 'Something was thrown that has no text';
  }
}

/** Answers a request with whatever was thrown, and logs it unless that was on purpose. */
export function fail(request, thrown) {
  if ((thrown?.inner ?? thrown) instanceof GLib.Error) {
    request.return_error(thrown.inner ?? thrown);
  } else if (thrown instanceof ToolError) {
    try {
      for (const [key, value] of Object.entries(thrown.details))
        if (value !== undefined) request.set_failure_detail(key, toNode(value));
      request.return_error(newError(thrown.kind, thrown.message));
    } catch (second) {
      fail(request, second);
    }
  } else {
    const text = describe(thrown);

    request.return_error(newError('failed', text));
    console.log(`${JSON.stringify(request.get_name())} failed: ${text}\n${thrown?.stack ?? ''}`);
  }
}
