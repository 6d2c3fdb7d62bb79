test(
  'values',
  build_python,
  args: [files('test_values.py'), mcp_glib_server, mcp_glib_cli],
  depends: [modules['exec'], modules['files'], modules['http'], modules['proxy'], modules['sqlite']],
  suite: 'integration',
  kwargs: python_test_defaults,
)
