# It needs several hosts, so it runs only when the suite is asked for.
test(
  'replicas-across-hosts',
  build_python,
  args: [files('test_replicas.py'), mcp_glib_server, work_module],
  env: python_test_env,
  protocol: 'tap',
  suite: 'cluster',
  timeout: 900,
  is_parallel: false,
)
