# Each reference: its introspection data, and the folder of the guides that go into it.
references = {'libmcp-glib': [core_gir[0], meson.project_source_root()]}
if have_http
  references += {'libmcp-glib-http': [http_gir[0], '']}
endif
if have_adw
  references += {'libmcp-glib-adw': [adw_gir[0], '']}
endif

gir_args = ['--add-include-path', meson.project_build_root() / 'libmcp-glib']

foreach name, parts : references
  toml = configure_file(
    input: name + '.toml.in',
    output: name + '.toml',
    configuration: {'VERSION': meson.project_version()},
  )

  custom_target(
    input: [toml, parts[0]],
    output: '@0@-@1@'.format(name, api_version),
    depfile: name + '.d',
    command: [
      build_python,
      files('generate.py'),
      '--config=@INPUT0@',
      '--output=@OUTPUT@',
      '--depfile=@DEPFILE@',
      '--guides=' + parts[1],
      '--',
      gi_docgen,
      'generate',
      '--quiet',
      get_option('werror') ? '--fatal-warnings' : [],
      '--content-dir=' + meson.current_source_dir(),
      gir_args,
      '@INPUT1@',
    ],
    depend_files: 'urlmap.js',
    install: true,
    install_dir: get_option('datadir') / 'doc',
    install_tag: 'doc',
  )

  # Fails for a symbol, argument or return value without a description.
  test(
    name + '-reference',
    gi_docgen,
    args: ['check', '--fatal-warnings', '--config', toml, gir_args, parts[0]],
    suite: 'docs',
  )
endforeach
