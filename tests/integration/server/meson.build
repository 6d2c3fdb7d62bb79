server_fixture_dep = declare_dependency(
  link_with: static_library(
    'fixture',
    'fixture/fixture-answers.c',
    'fixture/fixture-features.c',
    'fixture/fixture-questions.c',
    'fixture/fixture-waits.c',
    'fixture/fixture.c',
    dependencies: mcp_glib_dep,
  ),
  dependencies: mcp_glib_dep,
  include_directories: include_directories('fixture'),
)
fixture_server = executable(
  'fixture-server',
  'fixture/fixture-server.c',
  dependencies: server_fixture_dep,
)

harness = static_library('harness', 'harness.c', dependencies: [mcp_glib_dep, test_common_dep])

server_test_args = ['-DFIXTURE_SERVER="@0@"'.format(fixture_server.full_path())]
server_test_depends = [fixture_server]
if 'proxy' in modules
  server_test_args += '-DPROXY_SERVER="@0@"'.format(mcp_glib_server.full_path())
  server_test_depends += [mcp_glib_server, modules['proxy']]
endif

foreach name : [
  'asking',
  'calls',
  'embedding',
  'eras',
  'extensions',
  'features',
  'framing',
  'interceptors',
  'lifetimes',
  'limits',
  'peers',
  'races',
  'shutdown',
  'subscriptions',
  'tools',
]
  test(
    'server-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      c_args: server_test_args,
      link_with: harness,
      dependencies: [mcp_glib_private_dep, test_common_dep],
    ),
    depends: server_test_depends,
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
