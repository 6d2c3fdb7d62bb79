foreach name, deps : {
  'events': [mcp_glib_http_static_dep],
  'scripted': [mcp_glib_http_static_dep],
  'served': [mcp_glib_http_dep, server_fixture_dep],
}
  test(
    'http-client-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [deps, test_common_dep]),
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
