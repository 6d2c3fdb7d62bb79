// SPDX-License-Identifier: LGPL-2.1-or-later

import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import McpGLib from 'gi://McpGLib?version=1';

import { InputRequired, fromInnerError } from './errors.js';
import { clean, fromNode, objectSchema, stringify, toNode } from './json.js';
import { toReply } from './reply.js';

const { Question } = McpGLib;

export function toLogLevel(name) {
  const level = McpGLib.LogLevel[name.toUpperCase()];

  if (level === undefined) throw new TypeError(`Unknown log level '${name}'`);
  return level;
}

// Clients demand a type of each field, also of a choice.
function formSchema(fields) {
  const form = objectSchema(fields);
  const typed = (field) => ('enum' in field ? { type: 'string', ...field } : field);

  for (const [name, given] of Object.entries(form.properties)) {
    const field = typed(given);

    if (field.items?.enum || field.items?.anyOf) field.items = typed(field.items);
    else if (!['string', 'integer', 'number', 'boolean'].includes(field.type))
      throw new TypeError(`${name}: a form has only text, numbers, booleans and choices`);
    form.properties[name] = field;
  }
  return form;
}

/** Awaits a method of an McpGLib.Request that gives a result. */
export function callInside(request, method, args, check = false) {
  return new Promise((resolve, reject) => {
    const completion = new McpGLib.Completion();

    // GCancellable has a connect() of its own.
    GObject.signal_connect(completion, 'finished', (_completion, outcome) => {
      try {
        resolve(toReply(request[`${method}_finish`](outcome), check));
      } catch (error) {
        reject(error instanceof GLib.Error ? fromInnerError(error) : error);
      }
    });
    request[`${method}_async`](...args, completion, null);
  });
}

/** A handler's view of its call, and its second argument. */
export class Context {
  #asked = null;
  #task = null;

  constructor(request) {
    this.request = request;
  }

  /** The identity that the transport verified, or null. */
  get caller() {
    return this.request.get_caller();
  }

  /** What the client says that it is, or null. */
  get clientName() {
    return this.request.get_client_name();
  }

  /** The `_meta` of the request. */
  get meta() {
    return fromNode(this.request.dup_meta());
  }

  /** The seconds until the deadline. */
  get timeLeft() {
    return this.request.get_time_left();
  }

  /** The Gio.Cancellable that fires on a cancellation, the deadline or a disconnect. */
  get cancellable() {
    return this.request.get_cancellable();
  }

  /** Whether the call is over, so that nobody waits for its answer. */
  get cancelled() {
    return this.cancellable.is_cancelled();
  }

  /** Throws if the call is over. */
  checkCancelled() {
    this.cancellable.set_error_if_cancelled();
  }

  /** Waits, but rejects as soon as the call is over. */
  async sleep(seconds) {
    const { cancellable } = this;
    let handler, timer;

    this.checkCancelled();
    await new Promise((resolve) => {
      handler = GObject.signal_connect(cancellable, 'cancelled', resolve);
      timer = setTimeout(resolve, seconds * 1000);
    });
    GObject.signal_handler_disconnect(cancellable, handler);
    clearTimeout(timer);
    this.checkCancelled();
  }

  /** Reports progress, if the client asked for it. */
  progress(done, total = 0, message = null) {
    this.request.report_progress(done, total, message && clean(message));
  }

  /** Sends a log message, if the client asked for its level. */
  log(data, level = 'info', logger = null) {
    const severity = toLogLevel(level);

    if (severity >= this.request.get_log_level()) this.request.log(severity, logger, toNode(data));
  }

  /** Turns the call into a task and gives its id, or null for a client without tasks. */
  startTask({ required = false } = {}) {
    try {
      this.#task = this.request.start_task();
    } catch (error) {
      const missing = McpGLib.ProtocolError.MISSING_CAPABILITY;

      if (required || !error.matches(McpGLib.protocol_error_quark(), missing)) throw error;
      return null;
    }
    return this.#task.get_id();
  }

  /** Says what the task is doing, if the call is one. */
  setStatus(message) {
    this.#task?.set_status_message(clean(message));
  }

  /** Calls a function in the handler's first run only. */
  async once(key, func) {
    let node = this.request.dup_saved(key);

    if (node === null) {
      node = toNode((await func()) ?? null);
      this.request.save(key, node);
    }
    return fromNode(node);
  }

  /**
   * Asks the user for a value of a type, or to fill in fields that are written as a tool's
   * `input`. Gives null if they refuse.
   */
  ask(message, fields = 'string', { key } = {}) {
    if (typeof fields === 'string')
      return this.ask(message, { value: fields }, { key })?.value ?? null;

    const question = Question.new_form(clean(message), stringify(formSchema(fields)));
    const answer = this.#put(question, message, key);

    return answer.action === 'accept' ? (answer.content ?? {}) : null;
  }

  /** Asks the user whether to go on. */
  confirm(message, options) {
    return this.ask(message, {}, options) !== null;
  }

  /** Asks the user to visit a page, and tells whether they agreed to. */
  openUrl(message, url, { key } = {}) {
    return this.#put(Question.new_url(clean(message), url), message, key).action === 'accept';
  }

  /** Has the client's model answer a prompt. */
  sample(prompt, { maxTokens = 1024, key } = {}) {
    const { content } = this.#put(Question.new_sampling(clean(prompt), maxTokens), prompt, key);

    return [content].flat().flatMap((block) => block.text ?? []).join('\n');
  }

  /** Gives the URIs of the folders that the client works in. */
  roots() {
    return this.#put(Question.new_roots(), '', 'roots').roots.map((root) => root.uri);
  }

  /** Puts the questions of several functions in one round, and gives their results. */
  gather(...questions) {
    const answers = [];

    for (const question of questions) {
      try {
        answers.push(question());
      } catch (error) {
        if (!(error instanceof InputRequired)) throw error;
      }
    }

    if (answers.length < questions.length) throw new InputRequired();
    return answers;
  }

  /** Reads one of the server's own resources, and gives a Reply. */
  readResource(uri) {
    return callInside(this.request, 'read_resource', [null, uri]);
  }

  /** The same for a tool. A failure rejects with a ToolError. */
  callTool(name, args = {}) {
    return callInside(this.request, 'call_tool', [null, name, toNode(args)], true);
  }

  // A key made of the words never takes the answer to one question for that to another.
  #makeKey(text) {
    const digest = GLib.compute_checksum_for_string(GLib.ChecksumType.SHA256, clean(text), -1);

    this.#asked ??= new Map();
    this.#asked.set(digest, (this.#asked.get(digest) ?? 0) + 1);
    return `${digest.slice(0, 16)}-${this.#asked.get(digest)}`;
  }

  #put(question, text, key) {
    try {
      return fromNode(this.request.ask(key ?? this.#makeKey(text), question));
    } catch (error) {
      if (error.matches?.(McpGLib.error_quark(), McpGLib.Error.INPUT_REQUIRED))
        throw new InputRequired();
      throw error;
    }
  }
}
