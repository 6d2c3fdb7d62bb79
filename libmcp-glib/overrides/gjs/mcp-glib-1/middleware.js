// SPDX-License-Identifier: LGPL-2.1-or-later

// Functions as interceptors.

import McpGLib from 'gi://McpGLib?version=1';

import { callInside } from './context.js';
import { stringify, toNode } from './json.js';
import { findChanges, Reply } from './reply.js';
import * as results from './results.js';

const ANSWERS = new Map([
  ['tools/call', results.answerTool],
  ['prompts/get', results.answerPrompt],
  ['resources/read', results.answerResource],
  ['completion/complete', results.answerCompletion],
]);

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
