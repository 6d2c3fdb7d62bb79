network_test_deps = [mcp_glib_http_private_dep, test_common_dep]
network_test_args = [
  work_args,
  '-DDATA_DIR="@0@"'.format(meson.project_source_root() / 'data'),
]
network_test_helpers = static_library(
  'network-test',
  'program.c',
  'raw-client.c',
  'site.c',
  c_args: network_test_args,
  dependencies: network_test_deps,
)

network_tests = ['http-connection', 'http-oauth', 'http-session', 'http-stateless', 'network-program', 'service']
if sqlite_dep.found()
  network_tests += 'replicas'
endif

foreach name : network_tests
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      c_args: network_test_args,
      link_with: network_test_helpers,
      dependencies: network_test_deps,
    ),
    depends: [work_depends, modules['exec'], modules['http'], modules['proxy']],
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
