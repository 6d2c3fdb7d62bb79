sources = [
  'mcp-errand-outcome.c',
  'mcp-errand.c',
  'mcp-event-reader.c',
  'mcp-fetch.c',
  'mcp-header-mirror.c',
  'mcp-http-authorizer.c',
  'mcp-http-endpoint.c',
  'mcp-http-transport.c',
]
headers = [
  'mcp-http-endpoint.h',
]
private_headers = [
  'mcp-event-reader-private.h',
  'mcp-fetch-private.h',
  'mcp-http-authorizer-private.h',
  'mcp-http-endpoint-private.h',
  'mcp-http-transport-private.h',
]
