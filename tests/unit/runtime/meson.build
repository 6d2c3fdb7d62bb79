# Those that start children need the shared library, which knows where the guard is.
runtime_tests = {
  'back-off': mcp_glib_dep,
  'child': mcp_glib_private_dep,
  'command': mcp_glib_dep,
  'context-queue': mcp_glib_static_dep,
  'output-budget': mcp_glib_private_dep,
  'pipe-reader': mcp_glib_static_dep,
  'tail': mcp_glib_static_dep,
  'timer': mcp_glib_private_dep,
  'watch': mcp_glib_static_dep,
}

foreach name, library : runtime_tests
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [library, test_common_dep]),
    suite: 'unit',
    kwargs: test_defaults,
  )
endforeach
