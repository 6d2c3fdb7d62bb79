if not have_http
  subdir_done()
endif

test(
  'german',
  build_python,
  args: [
    files('test_german.py'),
    mcp_glib_cli,
    mcp_glib_server,
    executable('localized', 'localized.c', dependencies: mcp_glib_dep),
  ],
  depends: [
    translations,
    modules['diagnostics'],
    modules['exec'],
    modules['http'],
    modules['proxy'],
    modules['sqlite'],
  ],
  env: python_test_env,
  protocol: 'tap',
  suite: 'integration',
  timeout: 300,
)
