if not sqlite_dep.found()
  subdir_done()
endif

test(
  'sqlite',
  executable(
    'test-sqlite',
    'test-sqlite.c',
    c_args: [
      '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
      '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    ],
    dependencies: [mcp_glib_dep, sqlite_dep, test_common_dep],
  ),
  depends: [mcp_glib_server, modules['sqlite']],
  suite: 'integration',
  kwargs: test_defaults,
)
