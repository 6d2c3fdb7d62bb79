proxy_test_depends = [program_test_depends, modules['proxy'], have_http ? http_library : []]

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

if not have_http
  subdir_done()
endif

test(
  'proxy-transparency',
  build_python,
  args: [files('test_transparency.py'), mcp_glib_server],
  depends: [modules['proxy']],
  suite: 'integration',
  kwargs: python_test_defaults,
)
