foreach name : ['confinement', 'edit', 'organize', 'resources', 'search', 'text', 'tools']
  test(
    'files-' + name,
    executable(
      'test-files-' + name,
      'test-@0@.c'.format(name),
      c_args: [
        '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
        '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      ],
      dependencies: [mcp_glib_dep, test_common_dep],
    ),
    depends: [mcp_glib_server, modules['files']],
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
