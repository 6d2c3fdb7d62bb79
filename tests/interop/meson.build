test(
  'official-clients',
  executable(
    'test-official-clients',
    'test-official-clients.c',
    c_args: [
      '-DFIXTURE_SERVER="@0@"'.format(fixture_server.full_path()),
      '-DSCRIPT_DIR="@0@"'.format(meson.current_source_dir()),
    ],
    dependencies: [mcp_glib_dep, test_common_dep],
    include_directories: config_inc,
  ),
  depends: fixture_server,
  suite: 'interop',
  kwargs: test_defaults,
)
