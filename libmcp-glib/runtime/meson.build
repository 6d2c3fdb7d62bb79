sources = [
  'mcp-error.c',
  'mcp-timer.c',
]
headers = [
  'mcp-error.h',
]
private_headers = [
  'mcp-timer-private.h',
]
