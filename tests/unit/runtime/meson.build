test(
  'timer',
  executable('test-timer', 'test-timer.c', dependencies: [mcp_glib_private_dep, test_common_dep]),
  suite: 'unit',
  kwargs: test_defaults,
)

foreach name : ['child', 'command', 'tail']
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      dependencies: [name == 'command' ? mcp_glib_dep : mcp_glib_static_dep, test_common_dep],
    ),
    suite: 'unit',
    kwargs: test_defaults,
  )
endforeach
