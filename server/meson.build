server_sources = [
  'check.c',
  'main.c',
  'monitor.c',
  'network-options.c',
  'network.c',
  'options.c',
  'plugins.c',
  'service.c',
  'state.c',
]
server_deps = [mcp_glib_private_dep, gmodule_dep]

if have_http
  mcp_glib_server_http = shared_module(
    'mcp-glib-server-http',
    'http-part.c',
    name_prefix: '',
    dependencies: [mcp_glib_http_dep, gmodule_dep],
    include_directories: config_inc,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: pkglibdir,
    install_rpath: rpath['part'],
  )
endif

if sqlite_dep.found()
  server_sources += 'sqlite-store.c'
  server_deps += sqlite_dep
endif

mcp_glib_server = executable(
  'mcp-glib-server',
  server_sources,
  c_args: '-DG_LOG_DOMAIN="Mcp"',
  # So that building the program alone gives one that can serve HTTP.
  link_depends: have_http ? mcp_glib_server_http : [],
  dependencies: server_deps,
  install: true,
  install_rpath: rpath['program'],
)
meson.override_find_program('mcp-glib-server', mcp_glib_server)
