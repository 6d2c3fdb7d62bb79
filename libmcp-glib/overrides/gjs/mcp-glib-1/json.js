// SPDX-License-Identifier: LGPL-2.1-or-later

// Values cross to C as JSON text, which costs less than building nodes.

import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

// Every schema that is meant as one has some of these.
const KEYWORDS =
  /^(type|properties|enum|const|(any|one|all)Of|not|\$ref|description|default|optional)$/;

// Stands for a BigInt in a string, since JSON.parse() and JSON.stringify() know only doubles.
const MARK = GLib.uuid_string_random();
const MARKED = new RegExp(`"${MARK}(-?[0-9]+)"`, 'g');
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?[0-9][0-9.eE+-]*/g;

/** Replaces what a C string cannot hold. */
export function clean(text) {
  return String(text).replaceAll('\0', '\ufffd');
}

// JSON.stringify() would make null or {} of what it does not know.
function simplify(_key, value) {
  if (typeof value === 'number' && !Number.isFinite(value))
    throw new TypeError(`${value} cannot be converted to JSON`);
  if (typeof value === 'bigint') return `${MARK}${value}`;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  if (value.constructor === Object) return value;

  const tag = Object.prototype.toString.call(value).slice('[object '.length, -1);
  const gtype = value.constructor?.$gtype;
  if (tag === 'Object' && !gtype) return value;
  if (value instanceof Uint8Array) return GLib.base64_encode(value);
  if (value instanceof GLib.Bytes) return GLib.base64_encode(value.toArray());
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set || (ArrayBuffer.isView(value) && tag !== 'DataView')) return [...value];

  const advice = value instanceof Promise ? '; an await is missing' : '';
  throw new TypeError(`${gtype?.name ?? tag} cannot be converted to JSON${advice}`);
}

export function stringify(value) {
  const text = JSON.stringify(value, simplify);

  if (text === undefined) throw new TypeError(`${typeof value} cannot be converted to JSON`);
  return text.includes(MARK) ? text.replace(MARKED, '$1') : text;
}

/** Is JSON.parse(), except that an integer which a number would round is a BigInt. */
export function parse(text) {
  if (!/[0-9]{16}/.test(text)) return JSON.parse(text);

  const isLong = (token) => /^-?[0-9]+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${MARK}${token}"` : token)),
    (_key, value) => (value?.startsWith?.(MARK) ? BigInt(value.slice(MARK.length)) : value),
  );
}

export function toNode(value) {
  return McpGLib.json_parse_full(stringify(value), -1, McpGLib.JsonFlags.EXACT);
}

export function fromNode(node) {
  return node === null ? null : parse(McpGLib.json_to_string(node, false));
}

/**
 * Expands `{city: 'string', tags: 'string[]?', days: {type: 'integer', default: 3}}` to the
 * schema of an object. A member is required unless it has a `?`, `optional` or a `default`.
 */
export function objectSchema(members) {
  const properties = {};
  const required = [];

  for (const [name, member] of Object.entries(members)) {
    const { optional, ...schema } =
      typeof member === 'string' ? expandType(member) : checkSchema(name, member);

    properties[name] = schema;
    if (!optional && !('default' in schema)) required.push(name);
  }

  return { type: 'object', properties, required };
}

/** A validator ignores what it does not know, so a mistake for a schema would let anything in. */
export function checkSchema(name, schema) {
  const keys = schema?.constructor === Object ? Object.keys(schema) : null;

  if (keys?.length === 0 || keys?.some((key) => KEYWORDS.test(key))) return schema;
  throw new TypeError(`“${name}” is not a JSON Schema, such as { type: 'string' }`);
}

function expandType(type) {
  if (type.endsWith('?')) return { ...expandType(type.slice(0, -1)), optional: true };
  if (type.endsWith('[]')) return { type: 'array', items: expandType(type.slice(0, -2)) };
  return { type };
}

/** Throws for options that are left over, which are most likely misspelt. */
export function refuseUnknown(options) {
  for (const name of Object.keys(options)) throw new TypeError(`Unknown option “${name}”`);
}
