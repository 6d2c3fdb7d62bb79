interop_servers = [fixture_server]
interop_args = [
  '-DFIXTURE_SERVER="@0@"'.format(fixture_server.full_path()),
  '-DSCRIPT_DIR="@0@"'.format(meson.current_source_dir()),
]

if have_http
  fixture_http_server = executable(
    'fixture-http-server',
    'fixture-http-server.c',
    dependencies: [server_fixture_dep, mcp_glib_http_dep],
  )
  interop_servers += fixture_http_server
  interop_args += '-DFIXTURE_HTTP_SERVER="@0@"'.format(fixture_http_server.full_path())
endif

test(
  'official-clients',
  executable(
    'test-official-clients',
    'test-official-clients.c',
    c_args: interop_args,
    dependencies: [mcp_glib_dep, test_common_dep],
  ),
  depends: interop_servers,
  suite: 'interop',
  kwargs: test_defaults,
)

test(
  'official-servers',
  executable(
    'test-official-servers',
    'test-official-servers.c',
    c_args: interop_args,
    dependencies: [have_http ? mcp_glib_http_dep : mcp_glib_dep, test_common_dep],
    include_directories: config_inc,
  ),
  suite: 'interop',
  kwargs: test_defaults,
)

test(
  'official-servers-proxied',
  executable(
    'test-proxy',
    'test-proxy.c',
    c_args: interop_args,
    dependencies: program_test_dep,
    include_directories: config_inc,
  ),
  depends: proxy_test_depends,
  suite: 'interop',
  kwargs: test_defaults,
)

test(
  'differential',
  build_python,
  args: [files('test_differential.py'), mcp_glib_server],
  depends: proxy_test_depends,
  env: python_test_env,
  protocol: 'tap',
  suite: 'interop',
  timeout: 300,
)

test(
  'gitea',
  build_python,
  args: [files('test_gitea.py'), mcp_glib_server],
  depends: modules['http'],
  suite: 'interop',
  kwargs: python_test_defaults,
)

if jose_dep.found()
  test(
    'signed-tokens',
    build_python,
    args: [files('test_signed_tokens.py'), mcp_glib_server, mcp_glib_cli],
    depends: modules['exec'],
    suite: 'interop',
    kwargs: python_test_defaults,
  )
endif
