// SPDX-License-Identifier: LGPL-2.1-or-later

import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

import { answerQuestions, checkTarget, createCall, isApplication, wait } from './client.js';
import { fromInnerError } from './errors.js';
import { fromNode, refuseUnknown, stringify, toNode } from './json.js';
import { toReply } from './reply.js';

const { ClientError, HostServer } = McpGLib;

function describe(entry) {
  const definition = fromNode(entry.get_tool().to_json());

  return { ...definition, name: entry.get_name(), server: entry.get_server().name };
}

async function decide(approval, onApprove) {
  let value;

  try {
    const args = fromNode(approval.get_arguments());

    value = await onApprove(describe(approval.get_tool()), args, approval.get_cancellable());
  } catch (thrown) {
    logError(thrown);
  }

  if (value === true || value === 'always') approval.allow(value === 'always');
  else approval.deny(value === 'never');
}

function createServer(name, target, { env = {}, cwd = null, headers = {} }) {
  checkTarget(target);
  if (!name) throw new TypeError('The name is empty');

  if (typeof target === 'string') {
    return isApplication(target)
      ? HostServer.new_for_application(name, target)
      : HostServer.new_for_url(name, target, toNode(headers).dup_object());
  }

  let envp = McpGLib.environ_new_for_session();
  for (const [key, value] of Object.entries(env))
    envp = GLib.environ_setenv(envp, key, value, true);
  return HostServer.new_for_command(name, target, envp, cwd);
}

/** Many servers for one application. `raw` is its McpGLib.Host, a list model of them. */
export class Host {
  constructor(options = {}) {
    const { files = [], stateDirectory = null, onApprove, ...rest } = options;
    const { onForm, onUrl, onSampling, roots, ...unknown } = rest;

    refuseUnknown(unknown);
    this.raw = McpGLib.Host.new(stateDirectory);
    answerQuestions(this.raw, { onForm, onUrl, onSampling, roots });
    this.raw.connect('approve', (_raw, approval) => {
      if (onApprove) decide(approval, onApprove);
      return Boolean(onApprove);
    });
    for (const path of files) this.raw.add_file(path);
  }

  /** Adds a command (an array), a URL or an application id. Gives its McpGLib.HostServer. */
  add(name, target, options = {}) {
    const server = createServer(name, target, options);

    this.raw.add_server(server);
    return server;
  }

  /** Waits until each server has given its tools or has failed, or the time is up. */
  async wait(timeout = 30) {
    await wait(this.raw, 'wait', timeout, null);
  }

  /** Gives the definitions, each with its name for a model and the name of its `server`. */
  listTools() {
    const tools = this.raw.get_tools();

    return Array.from({ length: tools.get_n_items() }, (_, i) => describe(tools.get_item(i)));
  }

  /** Calls a tool. Any failure rejects with a ToolError or, without `check`, is an error result. */
  async callTool(name, args = {}, { check = true, cancellable = null, ...options } = {}) {
    const call = createCall(options);
    let result;

    try {
      result = await wait(this.raw, 'call_tool', name, toNode(args), call, cancellable);
    } catch (error) {
      if (!(error instanceof GLib.Error) || cancellable?.is_cancelled()) throw error;

      const isLate = [ClientError.TIMEOUT, ClientError.STALLED].some((code) =>
        error.matches(McpGLib.client_error_quark(), code),
      );
      const { kind = isLate ? 'timeout' : 'upstream_error', message } = fromInnerError(error);
      result = McpGLib.Result.new();
      result.add_text(stringify({ error: kind, message }));
      result.set_is_error(true);
    }
    return toReply(result, check);
  }

  /** Ends every server, and waits for the children to exit. */
  async close() {
    await wait(this.raw, 'close', null);
  }
}
