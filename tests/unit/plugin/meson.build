foreach name : ['loader', 'placeholders']
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      c_args: '-DMODULE_DIR="@0@"'.format(meson.project_build_root() / 'plugins'),
      dependencies: [mcp_glib_dep, test_common_dep],
    ),
    depends: modules['diagnostics'],
    suite: 'unit',
    kwargs: test_defaults,
  )
endforeach
