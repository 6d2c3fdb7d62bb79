json_tests = [
  'numbers',
  'reader',
  'round-trip',
  'schema-adapt',
  'schema-errors',
  'schema-limits',
  'schema-patterns',
  'schema-suite',
  'writer',
]

foreach name : json_tests
  exe = executable(
    'test-' + name,
    'test-' + name + '.c',
    dependencies: [mcp_glib_static_dep, test_common_dep],
  )
  test('json-' + name, exe, suite: 'unit', kwargs: test_defaults)
endforeach
