# Each folder adds to these lists. A folder includes only from those before it.
core_sources = []
core_headers = []
core_private_headers = []

core_header_dir = 'libmcp-glib-' + api_version
core_inc = include_directories('.')

version_header = configure_file(
  input: 'mcp-version.h.in',
  output: 'mcp-version.h',
  configuration: {'MAJOR': version_parts[0], 'MINOR': version_parts[1], 'MICRO': version_parts[2]},
  install_dir: get_option('includedir') / core_header_dir,
)

umbrella_includes = []
foreach folder : ['json', 'runtime', 'protocol', 'transport', 'server', 'client', 'plugin', 'desktop', 'host']
  sources = []
  headers = []
  private_headers = []
  subdir(folder)

  foreach name : sources
    core_sources += files(folder / name)
  endforeach
  foreach name : private_headers
    core_private_headers += files(folder / name)
  endforeach
  foreach name : headers
    core_headers += files(folder / name)
    install_headers(folder / name, subdir: core_header_dir / folder)
    umbrella_includes += '#include "@0@/@1@"'.format(folder, name)
  endforeach
endforeach

umbrella_header = configure_file(
  input: 'mcp-glib.h.in',
  output: 'mcp-glib.h',
  configuration: {'INCLUDES': '\n'.join(umbrella_includes)},
  install_dir: get_option('includedir') / core_header_dir,
)

generate_symbol_map = find_program('../build-aux/generate-symbol-map.py')
core_symbol_map = custom_target(
  input: [core_headers, core_private_headers],
  output: 'libmcp-glib.map',
  command: [generate_symbol_map, 'MCP_GLIB', '@OUTPUT@', '@INPUT@'],
)

core_public_deps = [gio_dep, json_glib_dep]
core_deps = core_public_deps + [gio_unix_dep, gmodule_dep, dl_dep, math_dep, nettle_dep]

core_static = static_library(
  'mcp-glib-internal',
  core_sources,
  c_args: ['-DMCP_COMPILATION', '-DG_LOG_DOMAIN="Mcp"'] + cc.get_supported_arguments(
    '-fno-semantic-interposition',
  ),
  dependencies: core_deps,
  include_directories: [config_inc, core_inc],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

core_library = shared_library(
  'mcp-glib-' + api_version,
  link_whole: core_static,
  dependencies: core_deps,
  link_args: ['-Wl,--version-script=' + core_symbol_map.full_path(), '-Wl,-Bsymbolic-functions'],
  # Whoever builds the library, as a parent project does, needs the guard too.
  link_depends: [core_symbol_map, guard, keyring_module],
  version: library_version,
  install: true,
)

mcp_glib_dep = declare_dependency(
  link_with: core_library,
  dependencies: core_public_deps,
  include_directories: core_inc,
  variables: {'moduledir': module_dir, 'plugindir': plugin_dir},
)
meson.override_dependency('libmcp-glib-' + api_version, mcp_glib_dep)

# For our own programs and libraries: adds the private headers and their MCP_PRIVATE_API.
mcp_glib_private_dep = declare_dependency(
  compile_args: '-DMCP_COMPILATION',
  dependencies: [mcp_glib_dep, gio_unix_dep],
  include_directories: config_inc,
)

# For unit tests of hidden functions. It cannot share a process with the shared library.
mcp_glib_static_dep = declare_dependency(
  compile_args: '-DMCP_COMPILATION',
  link_with: core_static,
  dependencies: core_deps,
  include_directories: [config_inc, core_inc],
)

pkgconfig.generate(
  core_library,
  name: 'libmcp-glib',
  filebase: 'libmcp-glib-' + api_version,
  description: 'Model Context Protocol servers and clients for GLib',
  subdirs: core_header_dir,
  requires: core_public_deps,
  variables: {
    'moduledir': '${libdir}' / module_subdir,
    'plugindir': '${datadir}' / plugin_subdir,
  },
  uninstalled_variables: {'moduledir': module_dir, 'plugindir': plugin_dir},
)

if have_introspection
  core_gir = gnome.generate_gir(
    core_library,
    sources: [core_sources, core_headers, version_header],
    namespace: 'McpGLib',
    nsversion: api_version,
    identifier_prefix: 'Mcp',
    symbol_prefix: 'mcp',
    header: 'mcp-glib.h',
    export_packages: 'libmcp-glib-' + api_version,
    includes: ['Gio-2.0', 'Json-1.0'],
    include_directories: core_inc,
    dependencies: core_public_deps,
    extra_args: ['-DMCP_COMPILATION', '--quiet'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif

if have_http
  subdir('http')
endif
if have_introspection
  subdir('overrides')
endif
