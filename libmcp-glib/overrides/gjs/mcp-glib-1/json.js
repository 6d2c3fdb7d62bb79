// SPDX-License-Identifier: LGPL-2.1-or-later

// Values cross to C as JSON text, which costs less than building nodes.

import GLib from 'gi://GLib';
import McpGLib from 'gi://McpGLib?version=1';

/** Replaces what a C string cannot hold. */
export function clean(text) {
  return text.replaceAll('\0', '\ufffd');
}

function simplify(_key, value) {
  if (typeof value !== 'object') {
    if (typeof value === 'number' && !Number.isFinite(value))
      throw new TypeError(`${value} cannot be converted to JSON`);
    return value;
  }

  if (value instanceof Uint8Array) return GLib.base64_encode(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return value;
}

export function stringify(value) {
  const text = JSON.stringify(value, simplify);

  if (text === undefined) throw new TypeError(`A ${typeof value} cannot be converted to JSON`);
  return text;
}

export function toNode(value) {
  return McpGLib.json_parse(stringify(value), -1);
}

export function fromNode(node) {
  return node === null ? null : JSON.parse(McpGLib.json_to_string(node, false));
}

/**
 * Expands `{city: 'string', tags: 'string[]?', days: {type: 'integer', default: 3}}` to the
 * schema of an object. A member is required unless it has a `?`, `optional` or a `default`.
 */
export function objectSchema(members) {
  const properties = {};
  const required = [];

  for (const [name, member] of Object.entries(members)) {
    const { optional, ...schema } = typeof member === 'string' ? expandType(member) : member;

    properties[name] = schema;
    if (!optional && !('default' in schema)) required.push(name);
  }

  return { type: 'object', properties, required };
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
