foreach name : ['reader', 'writer', 'round-trip']
  exe = executable('test-' + name, 'test-' + name + '.c', dependencies: mcp_glib_static_dep)
  test('json-' + name, exe, suite: 'unit', kwargs: test_defaults)
endforeach
