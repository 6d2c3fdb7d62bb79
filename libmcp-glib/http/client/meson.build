sources = [
  'mcp-event-reader.c',
  'mcp-headers-writer.c',
  'mcp-http-call.c',
  'mcp-http-endpoint.c',
  'mcp-http-request.c',
  'mcp-http-transport.c',
]
headers = [
  'mcp-http-endpoint.h',
]
private_headers = [
  'mcp-event-reader-private.h',
  'mcp-headers-writer-private.h',
  'mcp-http-call-private.h',
  'mcp-http-endpoint-private.h',
  'mcp-http-request-private.h',
]
