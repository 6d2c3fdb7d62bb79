// SPDX-License-Identifier: LGPL-2.1-or-later

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

import { toLogLevel } from './context.js';
import { describe } from './errors.js';
import { fromNode, stringify, toNode } from './json.js';
import { Reply, toReply } from './reply.js';

const { ListKind, LogLevel, QuestionKind } = McpGLib;

/** Two dots tell an id from a file such as server.js. */
export function isApplication(target) {
  return target.split('.').length > 2 && Gio.Application.id_is_valid(target);
}

export function checkTarget(target) {
  if (typeof target === 'string' && !isApplication(target) && !target.includes('://'))
    throw new TypeError(`'${target}' is not a URL; give a command as an array of arguments`);
  if (target?.length === 0) throw new TypeError('The command is empty');
}

/** Awaits a pair of methods of an object. */
export function wait(object, method, ...args) {
  return new Promise((resolve, reject) => {
    object[`${method}_async`](...args, (_object, result) => {
      try {
        resolve(object[`${method}_finish`](result));
      } catch (error) {
        reject(error);
      }
    });
  });
}

/** Has a client or a host put questions to the callbacks that are given. */
export function answerQuestions(raw, { onForm, onUrl, onSampling, roots }) {
  const callbacks = new Map([
    [QuestionKind.FORM, onForm],
    [QuestionKind.URL, onUrl],
    [QuestionKind.SAMPLING, onSampling],
    [QuestionKind.ROOTS, roots && (() => roots)],
  ]);

  for (const [kind, callback] of callbacks) if (callback) raw.accept_questions(kind);
  raw.connect('question', (_raw, ...args) => {
    const inquiry = args.pop();
    const callback = callbacks.get(inquiry.get_question().get_kind());

    if (callback) answer(inquiry, callback, ...args);
    return Boolean(callback);
  });
}

function createClient(target, env, cwd, headers) {
  if (Object.keys(headers).length > 0 && typeof target !== 'string')
    throw new TypeError('headers go only with a URL');
  if ((Object.keys(env).length > 0 || cwd) && !Array.isArray(target))
    throw new TypeError('env and cwd go only with a command');

  if (target instanceof McpGLib.Client) return target;
  if ((target?.raw ?? target) instanceof McpGLib.Server)
    return McpGLib.Client.new_for_server(target.raw ?? target);
  if (target instanceof Gio.IOStream) return McpGLib.Client.new_for_stream(target);

  checkTarget(target);
  if (typeof target === 'string') {
    if (isApplication(target)) return McpGLib.Client.new_for_application(target);

    // Loaded only now, because libsoup 3 cannot share a process with libsoup 2.4.
    imports.gi.versions.McpGLibHttp = '1';
    const endpoint = imports.gi.McpGLibHttp.HttpEndpoint.new(target);
    for (const [name, value] of Object.entries(headers)) endpoint.set_header(name, value);
    return endpoint.create_client();
  }

  if (!Array.isArray(target))
    throw new TypeError('The target is a command as an array, a URL, a stream or a client');

  let envp = GLib.get_environ();
  for (const [name, value] of Object.entries(env))
    envp = GLib.environ_setenv(envp, name, value, true);
  return McpGLib.Client.new_for_command(target, envp, cwd);
}

export function createCall({ onProgress, onTask, onLog, logLevel = 'info', meta, ...properties }) {
  const call = new McpGLib.Call(properties);

  if (meta) call.set_meta(toNode(meta));
  if (onProgress) call.connect('progress', (_call, ...args) => onProgress(...args));
  if (onTask) call.connect('task-changed', (_call, ...args) => onTask(...args));
  if (onLog) {
    call.set_log_level(toLogLevel(logLevel));
    call.connect('log-message', (_call, level, _logger, data) => {
      const name = Object.keys(LogLevel).find((key) => LogLevel[key] === level);

      onLog(name.toLowerCase(), fromNode(data));
    });
  }
  return call;
}

async function answer(inquiry, callback, ...more) {
  const question = inquiry.get_question();
  const kind = question.get_kind();

  try {
    const value = await callback(fromNode(question.get_params()), ...more, inquiry.get_cancellable());

    if (kind === QuestionKind.SAMPLING) {
      const reply = { role: 'assistant', model: 'unknown', content: { type: 'text', text: value } };

      inquiry.answer(toNode(typeof value === 'string' ? reply : value));
    } else if (kind === QuestionKind.ROOTS) {
      inquiry.answer(toNode({ roots: value.map((uri) => ({ uri })) }));
    } else if (!value) {
      inquiry.decline();
    } else {
      inquiry.accept(kind === QuestionKind.URL ? null : toNode(value === true ? {} : value));
    }
  } catch (thrown) {
    inquiry.fail(describe(thrown));
  }
}

/**
 * A client for a command (an array), a URL, an application id, a Server, a Gio.IOStream or an
 * McpGLib.Client, which is `raw`.
 * Options that are not named here are properties of that object.
 */
export class Client {
  constructor(target, options = {}) {
    const {
      env = {},
      cwd = null,
      headers = {},
      onForm,
      onUrl,
      onSampling,
      roots,
      ...properties
    } = options;

    this.raw = createClient(target, env, cwd, headers);
    for (const [name, value] of Object.entries(properties)) {
      if (!(name in this.raw)) throw new TypeError(`Unknown option “${name}”`);
      this.raw[name] = value;
    }

    answerQuestions(this.raw, { onForm, onUrl, onSampling, roots });
  }

  #invoke(method, args, { cancellable = null, ...options } = {}) {
    const call = Object.keys(options).length > 0 ? createCall(options) : null;

    return wait(this.raw, method, ...args, call, cancellable);
  }

  async #list(kind, options) {
    return (await this.#invoke('list', [kind], options)).map((each) => fromNode(each.to_json()));
  }

  /** Connects now. Otherwise the first call does. */
  async open(options) {
    await this.#invoke('open', [], options);
  }

  /** Ends the connection, and waits for a child to exit. */
  async close() {
    await wait(this.raw, 'close', null);
  }

  /** Checks that the server answers. */
  async ping(options) {
    await this.#invoke('ping', [], options);
  }

  /** Gives the definitions of all tools. */
  listTools(options) {
    return this.#list(ListKind.TOOLS, options);
  }

  /** Gives the definitions of all resources. */
  listResources(options) {
    return this.#list(ListKind.RESOURCES, options);
  }

  /** Gives the definitions of all resource templates. */
  listTemplates(options) {
    return this.#list(ListKind.TEMPLATES, options);
  }

  /** Gives the definitions of all prompts. */
  listPrompts(options) {
    return this.#list(ListKind.PROMPTS, options);
  }

  /** Calls a tool. An error result rejects with a ToolError, unless `check` is false. */
  async callTool(name, args = {}, { check = true, ...options } = {}) {
    return toReply(await this.#invoke('call_tool', [name, toNode(args)], options), check);
  }

  /** Follows a task that an earlier call started. */
  async waitTask(id, { check = true, ...options } = {}) {
    return toReply(await this.#invoke('wait_task', [id], options), check);
  }

  /** Reads a resource. */
  async readResource(uri, options) {
    return new Reply(await this.#invoke('read_resource', [uri], options));
  }

  /** Gets a prompt. Arguments that are not strings are sent as JSON text. */
  async getPrompt(name, args = {}, options = {}) {
    const texts = Object.entries(args)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key, typeof value === 'string' ? value : stringify(value)]);

    return new Reply(await this.#invoke('get_prompt', [name, toNode(new Map(texts))], options));
  }

  /** Gives suggestions for an argument of a prompt, or for a variable of a URI template. */
  async complete(name, argument, typed = '', { filled, ...options } = {}) {
    const kind = name.includes('{') ? ListKind.TEMPLATES : ListKind.PROMPTS;
    const others = filled ? toNode(filled) : null;

    return this.#invoke('complete', [kind, name, argument, typed, others], options);
  }

  /** Has `raw` emit resource-updated when a resource changes. */
  async subscribe(uri, options) {
    await this.#invoke('subscribe', [uri], options);
  }

  /** Sends any request. */
  async request(method, params = null, options = {}) {
    return fromNode(await this.#invoke('request', [method, params && toNode(params)], options));
  }
}
