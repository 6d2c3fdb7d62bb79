network_test_deps = [mcp_glib_http_private_dep, test_common_dep]
network_test_helpers = static_library('network-test', 'raw-client.c', 'site.c', dependencies: network_test_deps)

foreach name : ['http-connection', 'http-session', 'http-stateless']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', link_with: network_test_helpers, dependencies: network_test_deps),
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach

test(
  'network-program',
  executable(
    'test-network-program',
    'test-network-program.c',
    c_args: '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
    link_with: network_test_helpers,
    dependencies: network_test_deps,
  ),
  depends: [mcp_glib_server, modules['diagnostics'], modules['exec']],
  suite: 'integration',
  kwargs: test_defaults,
)
