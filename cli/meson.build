cli_sources = [
  'doctor/doctor-bindings.c',
  'doctor/doctor-bus.c',
  'doctor/doctor-hosts.c',
  'doctor/doctor-server.c',
  'doctor/doctor.c',
  'main.c',
  'cli-app.c',
  'cli-arguments.c',
  'cli-asker.c',
  'cli-bridge.c',
  'cli-connection.c',
  'cli-dialog.c',
  'cli-http.c',
  'cli-progress.c',
  'cli-relay.c',
  'cli-result.c',
  'cli-table.c',
  'cli-target.c',
  'cli-terminal.c',
  'cli.c',
  'probe/probe-checks.c',
  'probe/probe-processes.c',
  'probe/probe-run.c',
  'register/register-config-file.c',
  'register/register-config-json.c',
  'register/register-config-toml.c',
  'register/register-host.c',
  'register/register-launch.c',
  'subcommands/subcommand-apps.c',
  'subcommands/subcommand-call.c',
  'subcommands/subcommand-chain.c',
  'subcommands/subcommand-connect.c',
  'subcommands/subcommand-doctor.c',
  'subcommands/subcommand-list.c',
  'subcommands/subcommand-login.c',
  'subcommands/subcommand-new-plugin.c',
  'subcommands/subcommand-probe.c',
  'subcommands/subcommand-prompt.c',
  'subcommands/subcommand-read.c',
  'subcommands/subcommand-register.c',
  'subcommands/subcommand-secret.c',
  'subcommands/subcommand-stats.c',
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
    '-DPYTHON_DIR="@0@"'.format(prefix / python_dir),
    '-DGJS_DIR="@0@"'.format(gjs_dir),
    '-DHAVE_INTROSPECTION=@0@'.format(have_introspection.to_int()),
  ],
  dependencies: cli_deps,
  install: true,
  install_rpath: rpath['program'],
)
meson.override_find_program('mcp-glib', mcp_glib_cli)
