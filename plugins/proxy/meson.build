sources = [
  'proxy-aliases.c',
  'proxy-catalogue.c',
  'proxy-deadline.c',
  'proxy-failure.c',
  'proxy-guest.c',
  'proxy-launcher.c',
  'proxy-memory.c',
  'proxy-messages.c',
  'proxy-module.c',
  'proxy-params.c',
  'proxy-questions.c',
  'proxy-relays.c',
  'proxy-rounds.c',
  'proxy-supervisor.c',
  'proxy-upstream.c',
  'proxy-util.c',
]
dependencies += [dl_dep, environment_dep, gmodule_dep, sandbox_dep, workers_dep]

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
