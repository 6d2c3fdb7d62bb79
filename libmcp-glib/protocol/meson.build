sources = [
  'mcp-log-level.c',
  'mcp-revision.c',
]
headers = [
  'mcp-log-level.h',
]
private_headers = [
  'mcp-message-private.h',
  'mcp-revision-private.h',
]
