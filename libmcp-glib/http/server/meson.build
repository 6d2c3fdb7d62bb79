sources = [
  'mcp-http-access.c',
  'mcp-http-connection.c',
  'mcp-http-grant.c',
  'mcp-http-introspection.c',
  'mcp-http-mirror.c',
  'mcp-http-oauth.c',
  'mcp-http-pool.c',
  'mcp-http-reader.c',
  'mcp-http-response.c',
  'mcp-http-route.c',
  'mcp-http-server-run.c',
  'mcp-http-server.c',
  'mcp-http-session.c',
  'mcp-http-stream.c',
  'mcp-token-check.c',
]
headers = [
  'mcp-http-server.h',
  'mcp-token-check.h',
]
private_headers = []
