test(
  'confirm',
  build_python,
  args: [files('test_confirm.py'), mcp_glib_server],
  depends: [modules['exec'], modules['proxy'], modules['sqlite']],
  suite: 'integration',
  kwargs: python_test_defaults,
)

test(
  'tool-search',
  build_python,
  args: [files('test_tool_search.py'), mcp_glib_server],
  depends: [modules['diagnostics'], modules['exec'], modules['proxy'], modules['sqlite']],
  suite: 'integration',
  kwargs: python_test_defaults,
)

if secret_dep.found()
  test(
    'keyring',
    build_python,
    args: [files('test_keyring.py'), mcp_glib_server, mcp_glib_cli],
    depends: [modules['http']],
    suite: 'integration',
    kwargs: python_test_defaults,
  )
endif
