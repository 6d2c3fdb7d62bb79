install_data('manifest.schema.json', install_dir: pkgdatadir)

# Beside the plugin directory, not in it: nothing is loaded until the user copies it there.
install_subdir('manifests', install_dir: pkgdatadir / 'examples', strip_directory: true)
install_emptydir(plugin_dir)

bash_completion_dir = get_option('datadir') / 'bash-completion' / 'completions'
install_data('completion/mcp-glib.bash', rename: 'mcp-glib', install_dir: bash_completion_dir)
install_symlink('mcp-glib-server', pointing_to: 'mcp-glib', install_dir: bash_completion_dir)

# The options come from each program's --help, so it has to run here.
man_pages = []
if meson.can_run_host_binaries()
  foreach name, program : {'mcp-glib': mcp_glib_cli, 'mcp-glib-server': mcp_glib_server}
    man_pages += custom_target(
      input: 'man' / name + '.1.in',
      output: name + '.1',
      command: [build_python, files('man/generate.py'), program, '@INPUT@', '@OUTPUT@', pkgdatadir],
      install: true,
      install_dir: get_option('mandir') / 'man1',
      install_tag: 'man',
    )
  endforeach
endif

install_subdir('nginx', install_dir: pkgdatadir)

systemd_user_dir = prefix / 'lib' / 'systemd' / 'user'
install_data('systemd/mcp-glib-server.socket', install_dir: systemd_user_dir)
configure_file(
  input: 'systemd/mcp-glib-server.service.in',
  output: 'mcp-glib-server.service',
  configuration: {'bindir': prefix / get_option('bindir')},
  install_dir: systemd_user_dir,
)
