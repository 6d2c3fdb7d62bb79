# The short forms. CONTRIBUTING.md has the long ones.
torture_args = {
  'chaos': [],
  'soak': get_option('b_sanitize') != 'none' ? ['--ignore-memory'] : [],
}

foreach name, args : torture_args
  test(
    name,
    find_program(name + '.py'),
    args: [meson.project_build_root(), args],
    depends: [work_depends, echo_server, modules.get('exec', []), modules.get('proxy', [])],
    suite: 'torture',
    kwargs: test_defaults,
  )
endforeach

# Under a sanitizer, CPU time says little.
if get_option('b_sanitize') == 'none'
  limits_depends = [work_depends, fixture_server, mcp_glib_cli]
  foreach name, module : modules
    if not is_disabler(module)
      limits_depends += module
    endif
  endforeach

  test(
    'limits',
    find_program('limits.py'),
    args: meson.project_build_root(),
    depends: limits_depends,
    suite: 'torture',
    kwargs: test_defaults + {'timeout': 900},
  )

  if not is_disabler(modules['http'])
    test(
      'stress-server',
      build_python,
      args: [files('test_stress.py'), mcp_glib_server],
      depends: limits_depends,
      suite: 'torture',
      kwargs: python_test_defaults,
    )
  endif
endif
