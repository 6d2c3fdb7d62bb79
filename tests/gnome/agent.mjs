// SPDX-License-Identifier: LGPL-2.1-or-later
//
// Usage: agent.mjs COMMAND [ARG…]
//
// Does an agent's errands on a real desktop through the official TypeScript client, with nothing
// but that server's tools. Prints the screenshot that it ends with, in Base64.

import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: 'agent', version: '1' });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

async function call(name, values = {}) {
  const result = await client.callTool({ name, arguments: values });
  const [first] = result.content;
  assert.ok(!result.isError, `${name} ${JSON.stringify(values)}: ${first.text}`);
  return first.text ?? first.data;
}

async function launch(application, text) {
  await call('launch_application', { id: `${application}.desktop` });
  await call('ui_wait', { application, text });
  return application;
}

async function act(application, line, action = 'click', values = {}) {
  const outline = await call('ui_snapshot', { application });
  const found = outline.split('\n').find((each) => each.includes(`- ${line}`));
  assert.ok(found, `No ${line} in:\n${outline}`);
  return call('ui_act', { ref: found.match(/\[ref=(e\d+)\]$/)[1], action, ...values });
}

const calculator = await launch('org.gnome.Calculator', '÷');
assert.ok(Buffer.byteLength(await call('ui_snapshot', { application: calculator })) <= 2048);
for (const key of '7×6=') {
  await act(calculator, `button "${key}"`);
}
await call('ui_wait', { application: calculator, text: '42' });
assert.match(await call('ui_snapshot', { application: calculator }), /- text: 42 /);

const editor = await launch('org.gnome.TextEditor', 'Menu');
await act(editor, 'text', 'set_text', { text: 'Grüße from an agent' });
await act(editor, 'button "Menu"');
await call('ui_wait', { application: editor, text: 'Save As' });
await act(editor, 'menu item "Save As');
await call('ui_wait', { application: editor, text: 'Character Encoding' });
await act(editor, 'text "Name"', 'set_text', { text: `${process.env.HOME}/letter.txt` });
await act(editor, 'button "Save"');
await call('ui_wait', { application: editor, text: 'letter.txt (~' });

const files = await launch('org.gnome.Nautilus', 'letter.txt');
await act(files, 'button "Current Folder Menu"');
await call('ui_wait', { application: files, text: 'New Folder' });
await act(files, 'menu item "New Folder');
await call('ui_wait', { application: files, text: 'Folder name' });
await act(files, 'text "Folder name"', 'set_text', { text: 'Plans' });
await act(files, 'button "Create"');
await call('ui_wait', { application: files, text: 'Folder name', gone: true });

const gedit = await launch('org.gnome.gedit', 'Save');
await call('activate_action', { application: gedit, action: 'app.preferences' });
await call('ui_wait', { application: gedit, text: 'Display line numbers' });
await act(gedit, 'checkbox "Display line numbers" [checked]');

while (!(await client.listTools()).tools.some((tool) => tool.name === 'notes_add_note')) {
  await setTimeout(100);
}
await call('notes_add_note', { text: 'The answer is 42' });

process.stdout.write(await call('take_screenshot'));
await client.close();
