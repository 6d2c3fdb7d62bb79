sources = [
  'mcp-address.c',
  'mcp-connection-pool.c',
  'mcp-content-decoder.c',
  'mcp-exchange.c',
  'mcp-host-policy.c',
  'mcp-http-authorizer.c',
  'mcp-http-message.c',
  'mcp-origin-connection.c',
  'mcp-resolved-host.c',
  'mcp-url.c',
]
headers = []
private_headers = [
  'mcp-address-private.h',
  'mcp-connection-pool-private.h',
  'mcp-content-decoder-private.h',
  'mcp-exchange-private.h',
  'mcp-host-policy-private.h',
  'mcp-http-authorizer-private.h',
  'mcp-http-message-private.h',
  'mcp-origin-connection-private.h',
  'mcp-resolved-host-private.h',
  'mcp-url-private.h',
]
