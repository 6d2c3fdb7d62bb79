cli_sources = [
  'doctor/mcp-doctor-bindings.c',
  'doctor/mcp-doctor-bus.c',
  'doctor/mcp-doctor-hosts.c',
  'doctor/mcp-doctor-server.c',
  'doctor/mcp-doctor.c',
  'main.c',
  'mcp-cli-app.c',
  'mcp-cli-arguments.c',
  'mcp-cli-asker.c',
  'mcp-cli-bridge.c',
  'mcp-cli-connection.c',
  'mcp-cli-dialog.c',
  'mcp-cli-http.c',
  'mcp-cli-progress.c',
  'mcp-cli-relay.c',
  'mcp-cli-result.c',
  'mcp-cli-table.c',
  'mcp-cli-target.c',
  'mcp-cli-terminal.c',
  'mcp-cli.c',
  'probe/mcp-probe-checks.c',
  'probe/mcp-probe-processes.c',
  'probe/mcp-probe-run.c',
  'register/mcp-config-file.c',
  'register/mcp-config-json.c',
  'register/mcp-config-toml.c',
  'register/mcp-host.c',
  'register/mcp-launch.c',
  'subcommands/call.c',
  'subcommands/chain.c',
  'subcommands/connect.c',
  'subcommands/doctor.c',
  'subcommands/list.c',
  'subcommands/login.c',
  'subcommands/new-plugin.c',
  'subcommands/probe.c',
  'subcommands/prompt.c',
  'subcommands/read.c',
  'subcommands/register.c',
  'subcommands/stats.c',
]
cli_sources += gnome.compile_resources(
  'templates',
  'templates/templates.gresource.xml',
  source_dir: 'templates',
)
cli_deps = [mcp_glib_private_dep, math_dep]
if have_http
  cli_deps += mcp_glib_http_dep
endif

mcp_glib_cli = executable(
  'mcp-glib',
  cli_sources,
  c_args: [
    '-DG_LOG_DOMAIN="mcp-glib"',
    '-DLIBDIR="@0@"'.format(prefix / get_option('libdir')),
    '-DPYTHON_DIR="@0@"'.format(prefix / get_variable('python_dir', '')),
    '-DGJS_DIR="@0@"'.format(get_variable('gjs_dir', '')),
    '-DHAVE_INTROSPECTION=@0@'.format(have_introspection.to_int()),
  ],
  dependencies: cli_deps,
  install: true,
  install_rpath: rpath['program'],
)
meson.override_find_program('mcp-glib', mcp_glib_cli)
