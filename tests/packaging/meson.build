# Each of these builds the project anew, so they run only when the suite is asked for.
foreach name : ['install', 'subproject', 'debian', 'wheel', 'current']
  test(
    name,
    build_python,
    args: files('test_@0@.py'.format(name)),
    env: python_test_env,
    protocol: 'tap',
    suite: 'packaging',
    timeout: 1800,
    # That one runs the other suites, which builds beside it would starve.
    is_parallel: name != 'current',
  )
endforeach

add_test_setup('default', exclude_suites: ['cluster', 'gnome', 'packaging'], is_default: true)
