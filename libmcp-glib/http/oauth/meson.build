sources = [
  'mcp-credentials.c',
  'mcp-logins.c',
  'mcp-oauth-client.c',
  'mcp-oauth-discovery.c',
  'mcp-oauth-flow.c',
  'mcp-oauth-grants.c',
  'mcp-oauth-http.c',
  'mcp-oauth.c',
]
headers = [
  'mcp-oauth.h',
]
private_headers = [
  'mcp-credentials-private.h',
  'mcp-logins-private.h',
  'mcp-oauth-private.h',
]
