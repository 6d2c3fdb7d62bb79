fixture_module = shared_module(
  'fixture',
  'fixture-module.c',
  name_prefix: '',
  dependencies: mcp_glib_dep,
)
program_test_depends = [mcp_glib_server, modules['diagnostics'], fixture_module]

foreach fault : ['other-abi', 'no-entry-point', 'unresolved']
  program_test_depends += shared_module(
    fault,
    'faulty-module.c',
    name_prefix: '',
    c_args: '-D' + fault.underscorify().to_upper(),
    dependencies: mcp_glib_dep,
  )
endforeach

program_test_args = [
  '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
  '-DFIXTURE_MODULE="@0@"'.format(fixture_module.full_path()),
]
program_test_dep = declare_dependency(
  compile_args: program_test_args,
  link_with: static_library(
    'program-helpers',
    'program-helpers.c',
    c_args: program_test_args,
    dependencies: test_common_dep,
  ),
  dependencies: [mcp_glib_dep, test_common_dep],
  include_directories: include_directories('.'),
)

foreach name : ['hosts', 'manifests', 'program', 'reload']
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      c_args: '-DBUILD_DIR="@0@"'.format(meson.current_build_dir()),
      dependencies: program_test_dep,
    ),
    depends: [program_test_depends, modules['proxy']],
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
