foreach name : ['actions', 'variant']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [mcp_glib_dep, math_dep, test_common_dep]),
    suite: 'unit',
    kwargs: test_defaults,
  )
endforeach
