test(
  'postgres-module',
  build_python,
  args: [files('test_postgres.py'), mcp_glib_server],
  depends: modules['postgres'],
  suite: 'integration',
  kwargs: python_test_defaults,
)
