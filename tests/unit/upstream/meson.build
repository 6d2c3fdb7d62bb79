upstream_fixture = static_library(
  'fixture',
  'fixture.c',
  dependencies: [mcp_glib_http_dep, test_common_dep],
)

foreach name : ['bodies', 'credentials', 'faults', 'libsoup', 'nginx', 'redirects', 'retries', 'timeouts']
  test(
    'upstream-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: upstream_fixture,
      dependencies: [mcp_glib_http_dep, test_common_dep],
    ),
    suite: 'unit',
    kwargs: test_defaults,
  )
endforeach

test(
  'upstream-rules',
  executable('test-rules', 'test-rules.c', dependencies: mcp_glib_http_static_dep),
  suite: 'unit',
  kwargs: test_defaults,
)

test(
  'upstream-look-ups',
  executable(
    'test-look-ups',
    'test-look-ups.c',
    dependencies: [mcp_glib_http_dep, test_common_dep, dependency('dl')],
    export_dynamic: true,
  ),
  suite: 'unit',
  kwargs: test_defaults,
)
