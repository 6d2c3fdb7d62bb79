old_module = shared_module('old', '../../samples/version-1/module.c', dependencies: mcp_glib_dep)

foreach name : ['loader', 'placeholders']
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      c_args: [
        '-DMODULE_DIR="@0@"'.format(meson.project_build_root() / 'plugins'),
        '-DOLD_MODULE="@0@"'.format(old_module.full_path()),
      ],
      dependencies: [mcp_glib_dep, test_common_dep],
    ),
    depends: [modules['diagnostics'], old_module],
    suite: 'unit',
    kwargs: test_defaults,
  )
endforeach
