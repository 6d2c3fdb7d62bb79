foreach name : ['acceptor', 'channel', 'stdio']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [mcp_glib_private_dep, test_common_dep]),
    suite: 'unit',
    kwargs: test_defaults,
  )
endforeach
