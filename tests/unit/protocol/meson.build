foreach name : ['feature', 'question', 'result', 'uri-template']
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      dependencies: [mcp_glib_static_dep, test_common_dep],
    ),
    suite: 'unit',
    kwargs: test_defaults,
  )
endforeach
