sources = [
  'mcp-challenge.c',
  'mcp-client-credentials.c',
  'mcp-credentials.c',
  'mcp-issuer.c',
  'mcp-logins.c',
  'mcp-oauth-flow.c',
  'mcp-oauth-grants.c',
  'mcp-oauth-http.c',
  'mcp-oauth-registration.c',
  'mcp-oauth-redirect.c',
  'mcp-oauth-reply.c',
  'mcp-oauth-support.c',
  'mcp-oauth.c',
]
headers = [
  'mcp-client-credentials.h',
  'mcp-oauth.h',
]
private_headers = [
  'mcp-challenge-private.h',
  'mcp-credentials-private.h',
  'mcp-issuer-private.h',
  'mcp-logins-private.h',
  'mcp-oauth-flow-private.h',
  'mcp-oauth-grants-private.h',
  'mcp-oauth-http-private.h',
  'mcp-oauth-registration-private.h',
  'mcp-oauth-reply-private.h',
  'mcp-oauth-settings-private.h',
]
private_headers += 'mcp-oauth-support-private.h'
