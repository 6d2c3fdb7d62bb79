sources = [
  'mcp-breaker.c',
  'mcp-retry.c',
  'mcp-upstream-call.c',
  'mcp-upstream-failure.c',
  'mcp-upstream-run.c',
  'mcp-upstream.c',
]
headers = [
  'mcp-upstream-call.h',
  'mcp-upstream.h',
]
private_headers = [
  'mcp-breaker-private.h',
  'mcp-retry-private.h',
  'mcp-upstream-call-private.h',
  'mcp-upstream-failure-private.h',
  'mcp-upstream-private.h',
  'mcp-upstream-run-private.h',
]
