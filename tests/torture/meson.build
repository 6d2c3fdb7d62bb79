# The short forms. CONTRIBUTING.md has the long ones.
torture_args = {
  'chaos': [],
  'soak': get_option('b_sanitize').contains('address') ? ['--ignore-memory'] : [],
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
