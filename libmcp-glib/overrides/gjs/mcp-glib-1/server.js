// SPDX-License-Identifier: LGPL-2.1-or-later

import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

import { Context } from './context.js';
import { fail, newProtocolError } from './errors.js';
import { checkSchema, objectSchema, parse, refuseUnknown, stringify, toNode } from './json.js';
import { answerIntercepted, intercept } from './middleware.js';
import {
  answerCompletion,
  answerMethod,
  answerPrompt,
  answerResource,
  answerTool,
} from './results.js';

let promisesRun = false;

// Within a promise job, which is all that follows an await, a main loop runs no other job.
function checkPromisesRun(request) {
  Promise.resolve().then(() => (promisesRun = true));
  GLib.idle_add(GLib.PRIORITY_DEFAULT_IDLE, () => {
    const text = 'Promises cannot run; start the main loop with runAsync() or in an idle callback';

    if (!promisesRun) fail(request, new Error(text));
    return GLib.SOURCE_REMOVE;
  });
}

// Gives an McpHandler. To the library a promise is only `true`, so a rejection is caught here.
function makeHandler(func, answer) {
  return (request) => {
    try {
      const value = func(parse(request.dup_arguments_text()), new Context(request));

      if (typeof value?.then === 'function') {
        if (!promisesRun) checkPromisesRun(request);
        Promise.resolve(value)
          .then((result) => answer(request, result))
          .catch((thrown) => fail(request, thrown));
      } else {
        answer(request, value);
      }
    } catch (thrown) {
      fail(request, thrown);
    }
    return true;
  };
}

// The options can be left out, or be just the description.
function sortOut(name, rest) {
  const [options, func] = rest.length === 1 ? [{}, ...rest] : rest;

  if (typeof name !== 'string' || typeof func !== 'function')
    throw new TypeError('The arguments are a name or URI, the options if any, and a function');
  return [typeof options === 'string' ? { description: options } : options, func];
}

function configure(feature, { title = null, description = null, timeout = 0, ...unknown }) {
  refuseUnknown(unknown);
  if (!(timeout >= 0)) throw new RangeError(`timeout is a number of seconds, not ${timeout}`);

  feature.set_title(title);
  feature.set_description(description);
  feature.set_timeout(timeout);
}

function checkChoices(given, choices) {
  for (const [name, values] of Object.entries(choices)) {
    if (Object.hasOwn(given, name) && !values.map(String).includes(given[name])) {
      const text = `'${name}' must be one of ${stringify(values)}`;

      throw newProtocolError(McpGLib.ProtocolError.INVALID_PARAMS, text);
    }
  }
}

// A loop that is run from a promise job would keep GJS from running any other job.
function runFromIdle(func) {
  return new Promise((resolve, reject) => {
    GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
      try {
        resolve(func());
      } catch (error) {
        reject(error);
      }
      return GLib.SOURCE_REMOVE;
    });
  });
}

/** An MCP server. `raw` is its McpGLib.Server, and `properties` are that object's. */
export class Server {
  constructor(name, properties = {}) {
    if (typeof name !== 'string' && !(name instanceof McpGLib.Server))
      throw new TypeError("A server needs a name: new Server('name', { version })");

    this.raw =
      name instanceof McpGLib.Server
        ? name
        : new McpGLib.Server({ name, version: '1.0', ...properties });
  }

  /** Adds a tool, whose handler gets the arguments and a Context. Gives its McpGLib.Tool. */
  tool(name, ...rest) {
    const [options, func] = sortOut(name, rest);
    const {
      input = {},
      inputSchema = { ...objectSchema(input), additionalProperties: false },
      output,
      outputSchema = output && objectSchema(output),
      readOnly = false,
      idempotent = false,
      destructive,
      openWorld = true,
      idempotency = false,
      ...common
    } = options;
    const annotations = {
      readOnlyHint: readOnly || undefined,
      idempotentHint: idempotent || undefined,
      destructiveHint: destructive,
      openWorldHint: openWorld ? undefined : false,
    };
    const tool = McpGLib.Tool.new_from_json(
      toNode({
        name,
        inputSchema: checkSchema('inputSchema', inputSchema),
        annotations: stringify(annotations) === '{}' ? undefined : annotations,
      }),
    );

    configure(tool, common);
    if (outputSchema) tool.set_output_schema(stringify(checkSchema('outputSchema', outputSchema)));
    tool.set_idempotency(idempotency);
    tool.set_exact_numbers(true);

    this.raw.add_tool(tool, makeHandler(func, answerTool));
    return tool;
  }

  /** Adds a resource, or a template whose variables are the arguments of the handler. */
  resource(uri, ...rest) {
    const [{ name = uri, mimeType = null, complete, ...common }, func] = sortOut(uri, rest);
    const resource = uri.includes('{')
      ? McpGLib.Resource.new_template(uri, name, mimeType)
      : McpGLib.Resource.new(uri, name, mimeType);

    configure(resource, common);
    this.raw.add_resource(
      resource,
      makeHandler(func, (request, value) => answerResource(request, value, mimeType)),
    );
    this.#addCompleter(resource, complete);
    return resource;
  }

  /** Adds a prompt. Its `input` is written as a tool's, but every argument is a string. */
  prompt(name, ...rest) {
    const [{ input = {}, complete, ...common }, func] = sortOut(name, rest);
    const { properties, required } = objectSchema(input);
    const prompt = McpGLib.Prompt.new(name, null);
    const defaults = {};
    const choices = {};

    configure(prompt, common);
    for (const [key, schema] of Object.entries(properties)) {
      prompt.add_argument(key, schema.description ?? null, required.includes(key));
      if ('default' in schema) defaults[key] = schema.default;
      if ('enum' in schema) choices[key] = schema.enum;
    }

    const fillIn = (given, context) => {
      checkChoices(given, choices);
      return func({ ...defaults, ...given }, context);
    };
    this.raw.add_prompt(prompt, makeHandler(fillIn, answerPrompt));
    this.#addCompleter(prompt, { ...choices, ...complete });
    return prompt;
  }

  #addCompleter(feature, given = {}) {
    const sources = new Map(Object.entries(given));

    const complete = (filled, { request }) => {
      const [name, text] = request.get_completion_argument();
      const source = sources.get(name) ?? [];
      const typed = text ?? '';

      if (typeof source === 'function') return source(typed, filled);
      return source.filter((value) => `${value}`.toLowerCase().startsWith(typed.toLowerCase()));
    };

    if (sources.size > 0) this.raw.set_completer(feature, makeHandler(complete, answerCompletion));
  }

  /** Serves a method of an extension. Its handler gets the parameters, and gives an object. */
  method(name, ...rest) {
    const [options, func] = sortOut(name, rest);
    const method = McpGLib.CustomMethod.new(name);

    configure(method, options);
    this.raw.add_feature(method, null, makeHandler(func, answerMethod));
    return method;
  }

  /** Puts `async (call, next) => …` before every handler. */
  middleware(func) {
    if (typeof func !== 'function') throw new TypeError('Middleware is a function');
    this.raw.add_interceptor(makeHandler(intercept(func), answerIntercepted));
  }

  /** Offers what another server does. With the prefix 'a', its tool 'b' is 'a_b'. */
  mount(other, prefix = '') {
    this.raw.mount(other.raw ?? other, /[a-z0-9]$/i.test(prefix) ? `${prefix}_` : prefix);
  }

  /** Removes what `tool`, `resource` or `prompt` gave. */
  remove(feature) {
    return this.raw.remove(feature);
  }

  /** Tells the clients that subscribed to a resource that it has changed. */
  notifyResourceUpdated(uri) {
    this.raw.notify_resource_updated(uri);
  }

  /** Serves one peer on a Gio.IOStream, in a program that runs its own main loop. */
  serve(stream) {
    return this.raw.serve(stream);
  }

  /** Answers what is pending with `shutdown`, and drops the handlers. */
  close() {
    this.raw.close();
  }

  /**
   * Serves standard input and output until they end, or `http` ([HOST:]PORT) until a signal. The
   * other options are properties of McpGLibHttp.HttpServer, such as `token`. Await the result.
   */
  async run({ http, ...properties } = {}) {
    if (http === undefined) {
      refuseUnknown(properties);
      McpGLib.stdio_claim();
      await runFromIdle(() => this.raw.run_stdio());
      return;
    }

    const { default: McpGLibHttp } = await import('gi://McpGLibHttp?version=1');
    const listener = new McpGLibHttp.HttpServer({ server: this.raw, ...properties });

    listener.listen(String(http));
    printerr(listener.get_url());
    await runFromIdle(() => listener.run());
    this.close();
  }
}
