<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.mcpglib.Inspector</id>
  <name>MCP Inspector</name>
  <summary>Try the tools of MCP servers</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>LGPL-2.1-or-later</project_license>
  <description>
    <p>
      Browse and search the tools, resources and prompts of Model Context Protocol servers, call
      them through forms, and see their results, their times and the server's log.
    </p>
  </description>
  <launchable type="desktop-id">org.mcpglib.Inspector.desktop</launchable>
  <provides>
    <binary>mcp-glib-inspector</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
