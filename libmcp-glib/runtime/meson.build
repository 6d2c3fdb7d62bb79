sources = [
  'mcp-buffer.c',
  'mcp-descriptor.c',
  'mcp-error.c',
  'mcp-log-format.c',
  'mcp-log-sink.c',
  'mcp-log.c',
  'mcp-timer.c',
]
headers = [
  'mcp-error.h',
]
private_headers = [
  'mcp-log-private.h',
  'mcp-timer-private.h',
]
