<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/mcpglib/Inspector">
    <file>inspector-page.ui</file>
    <file>inspector-window.ui</file>
    <file alias="icons/scalable/apps/org.mcpglib.Inspector.svg">org.mcpglib.Inspector.svg</file>
  </gresource>
</gresources>
