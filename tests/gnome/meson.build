# These need a whole desktop, so they run only when the suite is asked for.
gnome_env = bindings_env
gnome_env.append('PYTHONPATH', meson.project_source_root() / 'tests' / 'common')

foreach name : ['agent', 'applications', 'extension', 'hosts', 'widgets']
  test(
    'gnome-' + name,
    bindings_python,
    args: files('test_' + name + '.py'),
    env: gnome_env,
    protocol: 'tap',
    suite: 'gnome',
    timeout: 900,
    is_parallel: false,
  )
endforeach
