proxy_test_depends = [program_test_depends, modules['proxy'], proxy_http]

foreach name : ['host-files', 'relay', 'supervision'] + (have_http ? ['url'] : [])
  test(
    'proxy-' + name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      c_args: '-DOLD_SERVER="@0@"'.format(meson.current_source_dir() / 'old_server.py'),
      dependencies: program_test_dep,
    ),
    depends: proxy_test_depends,
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
