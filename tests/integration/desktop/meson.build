fixture_app = executable('fixture-app', 'fixture-app.c', dependencies: mcp_glib_dep)
fixture_service = executable('fixture-service', 'fixture-service.c', dependencies: gio_dep)

desktop_test_args = [
  '-DBUILD_DIR="@0@"'.format(meson.project_build_root()),
  '-DCLI="@0@"'.format(mcp_glib_cli.full_path()),
  '-DFIXTURE_APP="@0@"'.format(fixture_app.full_path()),
  '-DFIXTURE_SERVICE="@0@"'.format(fixture_service.full_path()),
  '-DSAMPLE_DIR="@0@"'.format(meson.project_source_root() / 'data' / 'manifests'),
  '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
]

test_session = static_library(
  'session',
  'session.c',
  c_args: desktop_test_args,
  dependencies: test_common_dep,
)

# Each test, with what it runs.
desktop_tests = {
  'applications': [mcp_glib_server, modules['desktop'], fixture_app],
  'cli': [mcp_glib_cli, fixture_app],
  'dbus': [mcp_glib_server, modules['dbus'], fixture_service],
  'export': [fixture_app],
  'services': [mcp_glib_server, modules['desktop'], fixture_service],
  'settings': [mcp_glib_server, modules['desktop']],
}

if have_notes
  desktop_tests += {'notes': [notes]}
  desktop_test_args += [
    '-DNOTES="@0@"'.format(notes.full_path()),
    '-DKNOWN_LEAKS="@0@"'.format(meson.current_source_dir() / 'leaks.supp'),
  ]
endif

foreach name, programs : desktop_tests
  test(
    'desktop-' + name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      c_args: desktop_test_args,
      link_with: test_session,
      dependencies: [mcp_glib_dep, test_common_dep],
    ),
    depends: programs,
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
