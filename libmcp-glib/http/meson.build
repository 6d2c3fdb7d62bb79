# A library of its own, because linking libsoup 3 aborts any process that has libsoup 2.4 loaded.
# Each folder adds to these lists, as in the core.
http_sources = []
http_headers = []
http_private_headers = []

http_header_dir = 'libmcp-glib-http-' + api_version
http_inc = include_directories('.')

umbrella_includes = []
foreach folder : ['common', 'upstream', 'client', 'oauth', 'server']
  sources = []
  headers = []
  private_headers = []
  subdir(folder)

  foreach name : sources
    http_sources += files(folder / name)
  endforeach
  foreach name : private_headers
    http_private_headers += files(folder / name)
  endforeach
  foreach name : headers
    http_headers += files(folder / name)
    install_headers(folder / name, subdir: http_header_dir / 'http' / folder)
    umbrella_includes += '#include "http/@0@/@1@"'.format(folder, name)
  endforeach
endforeach

http_umbrella_header = configure_file(
  input: 'mcp-glib-http.h.in',
  output: 'mcp-glib-http.h',
  configuration: {'INCLUDES': '\n'.join(umbrella_includes)},
  install_dir: get_option('includedir') / http_header_dir,
)

http_symbol_map = custom_target(
  input: [http_headers, http_private_headers],
  output: 'libmcp-glib-http.map',
  command: [generate_symbol_map, 'MCP_GLIB_HTTP', '@OUTPUT@', '@INPUT@'],
)

http_deps = [mcp_glib_private_dep, soup_dep, gnutls_dep, secret_dep, math_dep]

http_static = static_library(
  'mcp-glib-http-internal',
  http_sources,
  c_args: ['-DG_LOG_DOMAIN="Mcp-Http"'] + cc.get_supported_arguments('-fno-semantic-interposition'),
  dependencies: http_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

http_library = shared_library(
  'mcp-glib-http-' + api_version,
  link_whole: http_static,
  dependencies: http_deps,
  link_args: ['-Wl,--version-script=' + http_symbol_map.full_path(), '-Wl,-Bsymbolic-functions'],
  link_depends: http_symbol_map,
  version: library_version,
  install: true,
  install_rpath: rpath['library'],
)

mcp_glib_http_dep = declare_dependency(
  link_with: http_library,
  dependencies: [mcp_glib_dep, soup_dep],
  include_directories: http_inc,
)
meson.override_dependency('libmcp-glib-http-' + api_version, mcp_glib_http_dep)

# For our own programs: adds the private headers of both libraries.
mcp_glib_http_private_dep = declare_dependency(
  dependencies: [mcp_glib_http_dep, mcp_glib_private_dep],
)

# For unit tests of hidden functions. The core stays shared, so it goes with mcp_glib_dep and
# mcp_glib_private_dep but not with mcp_glib_static_dep or the shared HTTP library.
mcp_glib_http_static_dep = declare_dependency(
  link_with: http_static,
  dependencies: http_deps,
  include_directories: http_inc,
)

pkgconfig.generate(
  http_library,
  name: 'libmcp-glib-http',
  filebase: 'libmcp-glib-http-' + api_version,
  description: 'Streamable HTTP and upstream requests for libmcp-glib',
  subdirs: http_header_dir,
  requires: [core_library, soup_dep],
)

if have_introspection
  http_gir = gnome.generate_gir(
    http_library,
    sources: [http_sources, http_headers],
    namespace: 'McpGLibHttp',
    nsversion: api_version,
    identifier_prefix: 'Mcp',
    symbol_prefix: 'mcp',
    header: 'mcp-glib-http.h',
    export_packages: 'libmcp-glib-http-' + api_version,
    includes: [core_gir[0], 'Soup-3.0'],
    include_directories: [core_inc, http_inc],
    dependencies: [mcp_glib_dep, soup_dep],
    extra_args: ['-DMCP_COMPILATION', '--quiet'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif
