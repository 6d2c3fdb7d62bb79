bench = executable(
  'bench',
  'bench.c',
  'bench-server.c',
  dependencies: [mcp_glib_private_dep, math_dep],
)
