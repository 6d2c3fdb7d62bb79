<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/mcp-glib/templates">
    <file>c/manifest.json.in</file>
    <file>c/meson.build.in</file>
    <file>c/plugin.c.in</file>
    <file>c/test.c.in</file>
    <file>js/manifest.json.in</file>
    <file>js/server.js.in</file>
    <file>js/test.js.in</file>
    <file>python/manifest.json.in</file>
    <file>python/server.py.in</file>
    <file>python/test.py.in</file>
  </gresource>
</gresources>
