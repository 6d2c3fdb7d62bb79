foreach name : ['commands', 'declared', 'jobs', 'sandbox']
  test(
    'exec-' + name,
    executable(
      'test-exec-' + name,
      'test-@0@.c'.format(name),
      c_args: [
        '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
        '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      ],
      dependencies: [mcp_glib_dep, test_common_dep],
    ),
    depends: [mcp_glib_server, modules['exec'], modules['proxy']],
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach

test(
  'exec-words',
  build_python,
  args: [files('test_words.py'), mcp_glib_server],
  depends: [modules['exec'], modules['diagnostics']],
  suite: 'integration',
  kwargs: python_test_defaults,
)
