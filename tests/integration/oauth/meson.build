foreach name : ['flow', 'login']
  test(
    'oauth-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      'provider.c',
      c_args: ['-DCLI="@0@"'.format(mcp_glib_cli.full_path()), samples_arg],
      dependencies: [mcp_glib_http_dep, program_test_dep],
      include_directories: config_inc,
    ),
    depends: [mcp_glib_cli, proxy_test_depends],
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach
