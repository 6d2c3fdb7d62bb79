client_test_deps = [mcp_glib_private_dep, test_common_dep]

quirky_server = executable('quirky-server', 'quirky-server.c', dependencies: mcp_glib_private_dep)
client_fixture = static_library('client-fixture', 'fixture.c', dependencies: client_test_deps)

foreach name : ['calls', 'chain', 'child', 'features', 'input', 'joined']
  exe = executable(
    'test-' + name,
    'test-@0@.c'.format(name),
    c_args: '-DQUIRKY_SERVER="@0@"'.format(quirky_server.full_path()),
    link_with: client_fixture,
    dependencies: client_test_deps,
  )
  test('client-' + name, exe, suite: 'unit', depends: quirky_server, kwargs: test_defaults)
endforeach
