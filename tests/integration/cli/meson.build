cli_fixture = executable(
  'fixture-server',
  'fixture-server.c',
  dependencies: mcp_glib_dep,
  include_directories: config_inc,
)

cli_test_args = [
  '-DCLI="@0@"'.format(mcp_glib_cli.full_path()),
  '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
  '-DFIXTURE="@0@"'.format(cli_fixture.full_path()),
  '-DFAULTY_SERVER="@0@"'.format(meson.current_source_dir() / 'faulty_server.py'),
]

cli_test_depends = [mcp_glib_cli, mcp_glib_server, cli_fixture]
foreach name, module : modules
  cli_test_depends += module
endforeach

# An interpreter cannot load a library that was built with a sanitizer.
if get_variable('have_pygobject', false) and get_option('b_sanitize') == 'none'
  cli_test_depends += typelibs
  cli_test_args += [
    '-DLIBRARY_DIR="@0@"'.format(library_dirs[0]),
    '-DOVERRIDES_DIR="@0@"'.format(meson.project_source_root() / 'libmcp-glib' / 'overrides'),
  ]
endif

foreach name : ['connect', 'doctor', 'probe', 'register', 'terminal', 'use']
  test(
    'cli-' + name,
    executable(
      'test-' + name,
      ['test-' + name + '.c', 'cli-test.c'],
      c_args: cli_test_args,
      dependencies: [mcp_glib_private_dep, test_common_dep],
    ),
    depends: cli_test_depends,
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
