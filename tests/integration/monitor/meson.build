foreach name : ['log', 'signals']
  test(
    'monitor-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      c_args: work_args,
      dependencies: [mcp_glib_dep, test_common_dep, math_dep],
    ),
    depends: work_depends,
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
