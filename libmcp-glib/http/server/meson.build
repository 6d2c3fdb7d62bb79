sources = [
  'mcp-http-access.c',
  'mcp-http-address.c',
  'mcp-http-endpoint.c',
  'mcp-http-grant.c',
  'mcp-http-headers.c',
  'mcp-http-introspection.c',
  'mcp-http-oauth.c',
  'mcp-http-server.c',
  'mcp-http-session.c',
  'mcp-http-stream.c',
  'mcp-token-check.c',
  'wire/mcp-http-connection-set.c',
  'wire/mcp-http-connection.c',
  'wire/mcp-http-media-type.c',
  'wire/mcp-http-reader.c',
  'wire/mcp-http-response.c',
]
headers = [
  'mcp-http-server.h',
  'mcp-token-check.h',
]
private_headers = ['mcp-http-address-private.h']
