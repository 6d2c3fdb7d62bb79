sources = [
  'mcp-acceptor.c',
  'mcp-channel.c',
  'mcp-framer.c',
  'mcp-link.c',
  'mcp-socket.c',
  'mcp-stdio.c',
]
headers = [
  'mcp-stdio.h',
]
private_headers = [
  'mcp-acceptor-private.h',
  'mcp-channel-private.h',
]
