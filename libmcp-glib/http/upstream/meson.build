sources = [
  'mcp-address.c',
  'mcp-body-reader.c',
  'mcp-breaker.c',
  'mcp-connection-pool.c',
  'mcp-exchange.c',
  'mcp-host-policy.c',
  'mcp-retry.c',
  'mcp-upstream-call.c',
  'mcp-upstream-failure.c',
  'mcp-upstream-run.c',
  'mcp-upstream.c',
  'mcp-url.c',
]
headers = [
  'mcp-upstream-call.h',
  'mcp-upstream.h',
]
private_headers = [
  'mcp-address-private.h',
  'mcp-body-reader-private.h',
  'mcp-breaker-private.h',
  'mcp-connection-pool-private.h',
  'mcp-exchange-private.h',
  'mcp-host-policy-private.h',
  'mcp-retry-private.h',
  'mcp-upstream-call-private.h',
  'mcp-upstream-failure-private.h',
  'mcp-upstream-private.h',
  'mcp-url-private.h',
]
