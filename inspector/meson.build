inspector = executable(
  'mcp-glib-inspector',
  'inspector-catalogue.c',
  'inspector-log.c',
  'inspector-open.c',
  'inspector-page.c',
  'inspector-result.c',
  'inspector-window.c',
  'main.c',
  gnome.compile_resources('inspector-resources', 'inspector.gresource.xml'),
  c_args: ['-DG_LOG_DOMAIN="Inspector"', toolkit_args],
  dependencies: mcp_glib_adw_dep,
  include_directories: config_inc,
  install: true,
  install_rpath: rpath['program'],
)

foreach extension, folder : {
  'desktop': 'applications',
  'metainfo.xml': 'metainfo',
  'svg': 'icons/hicolor/scalable/apps',
}
  install_data('org.mcpglib.Inspector.' + extension, install_dir: get_option('datadir') / folder)
endforeach
