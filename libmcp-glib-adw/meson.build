# A library of its own, so that the core does not load GTK.
adw_sources = files(
  'mcp-adw-approval-dialog.c',
  'mcp-adw-attach.c',
  'mcp-adw-field.c',
  'mcp-adw-form.c',
  'mcp-adw-question-dialog.c',
  'mcp-adw-server-row.c',
  'mcp-adw-servers-page.c',
  'mcp-adw-util.c',
)
adw_headers = files(
  'mcp-adw-approval-dialog.h',
  'mcp-adw-attach.h',
  'mcp-adw-form.h',
  'mcp-adw-question-dialog.h',
  'mcp-adw-servers-page.h',
)
adw_name = 'libmcp-glib-adw-' + api_version
install_headers(adw_headers, 'mcp-glib-adw.h', subdir: adw_name)

adw_symbol_map = custom_target(
  input: adw_headers,
  output: 'libmcp-glib-adw.map',
  command: [generate_symbol_map, 'MCP_GLIB_ADW', '@OUTPUT@', '@INPUT@'],
)

adw_library = shared_library(
  'mcp-glib-adw-' + api_version,
  adw_sources,
  c_args: ['-DG_LOG_DOMAIN="Mcp-Adw"', toolkit_args],
  dependencies: [mcp_glib_dep, gtk_dep, adwaita_dep],
  include_directories: config_inc,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + adw_symbol_map.full_path(),
  link_depends: adw_symbol_map,
  version: library_version,
  install: true,
  install_rpath: rpath['library'],
)

mcp_glib_adw_dep = declare_dependency(
  link_with: adw_library,
  dependencies: [mcp_glib_dep, gtk_dep, adwaita_dep],
  include_directories: '.',
)
meson.override_dependency(adw_name, mcp_glib_adw_dep)

pkgconfig.generate(
  adw_library,
  name: 'libmcp-glib-adw',
  filebase: adw_name,
  description: 'Forms, dialogs and a preferences page for libmcp-glib',
  subdirs: adw_name,
  requires: [core_library, adwaita_dep],
)

if have_introspection
  adw_gir = gnome.generate_gir(
    adw_library,
    sources: [adw_sources, adw_headers],
    namespace: 'McpGLibAdw',
    nsversion: api_version,
    identifier_prefix: 'McpAdw',
    symbol_prefix: 'mcp_adw',
    header: 'mcp-glib-adw.h',
    export_packages: adw_name,
    includes: [core_gir[0], 'Adw-1'],
    dependencies: [mcp_glib_dep, adwaita_dep],
    extra_args: '--quiet',
    fatal_warnings: get_option('werror'),
    install: true,
  )
  typelibs += adw_gir[1]
endif
