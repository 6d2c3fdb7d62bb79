test(
  'timer',
  executable('test-timer', 'test-timer.c', dependencies: [mcp_glib_private_dep, test_common_dep]),
  suite: 'unit',
  kwargs: test_defaults,
)
