bench = executable(
  'bench',
  'bench.c',
  'bench-calls.c',
  'bench-common.c',
  'bench-http.c',
  'bench-server.c',
  dependencies: [mcp_glib_private_dep, math_dep],
)

if have_http
  executable('echo-server', 'peers/echo-server.c', dependencies: mcp_glib_http_dep)
endif
