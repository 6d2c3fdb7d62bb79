server_sources = [
  'check.c',
  'main.c',
  'monitor.c',
  'options.c',
  'plugins.c',
  'state.c',
]
server_deps = [mcp_glib_private_dep]

if sqlite_dep.found()
  server_sources += 'sqlite-store.c'
  server_deps += sqlite_dep
endif

mcp_glib_server = executable(
  'mcp-glib-server',
  server_sources,
  c_args: '-DG_LOG_DOMAIN="Mcp"',
  dependencies: server_deps,
  install: true,
  install_rpath: prefix / get_option('libdir'),
)
meson.override_find_program('mcp-glib-server', mcp_glib_server)
