sources = [
  'proxy-launcher.c',
  'proxy-mirror.c',
  'proxy-module.c',
  'proxy-relay-deadline.c',
  'proxy-relay-failure.c',
  'proxy-relay-questions.c',
  'proxy-relay.c',
  'proxy-supervisor.c',
]
dependencies += [dl_dep, environment_dep, gmodule_dep]

# Opened only for a "url", so that a proxy for commands does not load libsoup.
if have_http
  proxy_http = shared_module(
    'http-client',
    'proxy-http-client.c',
    name_prefix: '',
    dependencies: mcp_glib_http_dep,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: module_dir / 'proxy',
    install_rpath: rpath['module-part'],
  )
endif
