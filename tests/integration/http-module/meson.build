foreach name : ['openapi', 'tools']
  test(
    'http-module-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      'fixture.c',
      c_args: [
        '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
        '-DSOURCE_DIR="@0@"'.format(meson.current_source_dir()),
      ],
      dependencies: [mcp_glib_dep, test_common_dep],
    ),
    depends: [mcp_glib_server, modules['diagnostics'], modules['http'], modules['proxy']],
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach

test(
  'http-module-documents',
  build_python,
  args: [files('test_documents.py'), mcp_glib_server],
  depends: [modules['http']],
  suite: 'integration',
  kwargs: python_test_defaults,
)
