// SPDX-License-Identifier: LGPL-2.1-or-later

// Functions as interceptors.

import McpGLib from 'gi://McpGLib?version=1';

import { callInside } from './context.js';
import { stringify, toNode } from './json.js';
import { Reply } from './reply.js';
import * as results from './results.js';

const ANSWERS = new Map([
  ['tools/call', results.answerTool],
  ['prompts/get', results.answerPrompt],
  ['resources/read', results.answerResource],
  ['completion/complete', results.answerCompletion],
]);

// The text of structured content repeats it, so changed data is a whole new answer.
function findChanges(reply) {
  const original = new Reply(reply.raw);
  const differs = (key) => stringify([reply[key]]) !== stringify([original[key]]);

  if (differs('data')) return reply.data;
  if (differs('text')) return reply.text;
  return differs('json') ? McpGLib.Result.new_from_json_text(stringify(reply.json)) : reply.raw;
}

export function answerIntercepted(request, given) {
  const value = given instanceof Reply ? findChanges(given) : given;

  if (value instanceof McpGLib.Result) request.return_result(value);
  else (ANSWERS.get(request.get_method()) ?? results.answerMethod)(request, value);
}

/** Gives a handler that calls `func` with the call, which is its Context and more, and `next`. */
export function intercept(func) {
  return async (args, context) => {
    const { request } = context;
    const sent = stringify(args);
    const call = Object.assign(context, {
      method: request.get_method(),
      name: request.get_name(),
      arguments: args,
    });
    let reply;

    const next = async (given = call) => {
      const wanted = given === call ? call.arguments : given;

      reply = await callInside(request, 'proceed', [
        stringify(wanted) === sent ? null : toNode(wanted),
      ]);
      return reply;
    };
    return (await func(call, next)) ?? reply;
  };
}
