foreach name : ['reader', 'writer', 'round-trip', 'schema-suite']
  exe = executable(
    'test-' + name,
    'test-' + name + '.c',
    dependencies: [mcp_glib_static_dep, test_common_dep],
  )
  test('json-' + name, exe, suite: 'unit', kwargs: test_defaults)
endforeach
