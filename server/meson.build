server_sources = [
  'server-check.c',
  'main.c',
  'server-monitor.c',
  'server-network-options.c',
  'server-network.c',
  'server-option-path.c',
  'server-options.c',
  'server-part.c',
  'server-plugins.c',
  'server-service.c',
  'server-state.c',
]
server_deps = [mcp_glib_private_dep, gmodule_dep]
server_parts = []

if have_http
  mcp_glib_server_http = shared_module(
    'mcp-glib-server-http',
    'server-http-part.c',
    name_prefix: '',
    dependencies: [mcp_glib_http_dep, gmodule_dep],
    include_directories: config_inc,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: pkglibdir,
    install_rpath: rpath['part'],
  )
  server_parts += mcp_glib_server_http
endif

if jose_dep.found()
  server_parts += shared_module(
    'mcp-glib-server-jwt',
    ['server-jose.c', 'server-jwt-keys.c', 'server-jwt-part.c'],
    name_prefix: '',
    c_args: '-DG_LOG_DOMAIN="Mcp"',
    dependencies: [mcp_glib_http_private_dep, gmodule_dep, jose_dep],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: pkglibdir,
    install_rpath: rpath['part'],
  )
endif

postgres_store_sources = files('server-postgres-store.c', 'server-postgres-table.c')
if postgres_dep.found()
  server_parts += shared_module(
    'mcp-glib-server-postgres',
    postgres_store_sources,
    name_prefix: '',
    c_args: '-DG_LOG_DOMAIN="Mcp"',
    dependencies: [server_deps, postgres_connection_dep],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: pkglibdir,
    install_rpath: rpath['part'],
  )
endif

if sqlite_dep.found()
  server_sources += ['server-sqlite-store.c', 'server-tool-index.c', 'server-tool-search.c']
  server_deps += sqlite_dep
endif

mcp_glib_server = executable(
  'mcp-glib-server',
  server_sources,
  c_args: '-DG_LOG_DOMAIN="Mcp"',
  # So that building the program alone gives one that is complete.
  link_depends: server_parts,
  dependencies: server_deps,
  install: true,
  install_rpath: rpath['program'],
)
meson.override_find_program('mcp-glib-server', mcp_glib_server)
