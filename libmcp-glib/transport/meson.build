sources = [
  'mcp-acceptor.c',
  'mcp-channel.c',
  'mcp-framer.c',
  'mcp-stream-io.c',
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
