server_sources = [
  'check.c',
  'main.c',
  'options.c',
  'plugins.c',
]
server_deps = [mcp_glib_private_dep]

mcp_glib_server = executable(
  'mcp-glib-server',
  server_sources,
  c_args: '-DG_LOG_DOMAIN="Mcp"',
  dependencies: server_deps,
  install: true,
  install_rpath: prefix / get_option('libdir'),
)
meson.override_find_program('mcp-glib-server', mcp_glib_server)
