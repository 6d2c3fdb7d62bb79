sources = [
  'mcp-channel.c',
  'mcp-framer.c',
  'mcp-link.c',
  'mcp-stdio.c',
]
headers = [
  'mcp-stdio.h',
]
private_headers = [
  'mcp-channel-private.h',
]
