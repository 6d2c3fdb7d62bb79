sources = [
  'mcp-approval.c',
  'mcp-catalogue-cache.c',
  'mcp-host-call.c',
  'mcp-host-server.c',
  'mcp-host-tool.c',
  'mcp-host.c',
  'mcp-list-reader.c',
  'mcp-permissions.c',
  'mcp-remote-catalogue.c',
  'mcp-server-file.c',
  'mcp-state-file.c',
  'mcp-supervisor.c',
  'mcp-target.c',
]
headers = [
  'mcp-approval.h',
  'mcp-host-server.h',
  'mcp-host-tool.h',
  'mcp-host.h',
]
