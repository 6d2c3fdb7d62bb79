# The folders python/ and gjs/ are laid out as they are installed, so they work in place too.
python_overrides = meson.current_source_dir() / 'python'
gjs_overrides = meson.current_source_dir() / 'gjs'

# For the scripts that an uninstalled server runs.
foreach name : ['python', 'gjs']
  run_command('ln', '-sfn', meson.current_source_dir() / name, meson.current_build_dir() / name, check: true)
endforeach

# No gi/__init__.py: PyGObject extends its own path with every folder named gi.
if python_dir != ''
  install_subdir(
    'python/gi/overrides/McpGLib',
    exclude_directories: '__pycache__',
    install_dir: python_dir / 'gi' / 'overrides',
  )
  install_data('python/gi-stubs/repository/McpGLib.pyi', install_dir: python_dir / 'gi-stubs' / 'repository')
  install_subdir('python/mcp_glib', exclude_directories: '__pycache__', install_dir: python_dir)
  configure_file(
    input: 'installation.json.in',
    output: 'installation.json',
    configuration: {
      'LIBDIR': run_command(relative_path, libdir, prefix / python_dir / 'mcp_glib', check: true).stdout().strip(),
    },
    install_dir: python_dir / 'mcp_glib',
  )
  summary('Python override', python_dir, section: 'Bindings')
endif

install_subdir('gjs', strip_directory: true, install_dir: gjs_dir)
summary('GJS module', gjs_dir, section: 'Bindings')

typelibs = [core_gir[1]]
library_dirs = [meson.project_build_root() / 'libmcp-glib']
if have_http
  typelibs += http_gir[1]
  library_dirs += library_dirs[0] / 'http'
endif

if have_adw
  library_dirs += meson.project_build_root() / 'libmcp-glib-adw'
endif

# What a Python or GJS program needs to run against the build tree.
bindings_paths = {
  'GI_TYPELIB_PATH': library_dirs,
  'GJS_PATH': [gjs_overrides],
  'LD_LIBRARY_PATH': library_dirs,
  'PYTHONPATH': [python_overrides],
}
bindings_devenv = environment()
foreach name, paths : bindings_paths
  bindings_devenv.prepend(name, paths)
endforeach
meson.add_devenv(bindings_devenv)

have_vapi = find_program('vapigen', required: get_option('vapi')).found()
if have_vapi
  core_vapi = gnome.generate_vapi(
    'libmcp-glib-' + api_version,
    sources: core_gir[0],
    packages: ['gio-2.0', 'json-glib-1.0'],
    install: true,
  )
  if have_http
    http_vapi = gnome.generate_vapi(
      'libmcp-glib-http-' + api_version,
      sources: http_gir[0],
      packages: ['gio-2.0', 'json-glib-1.0', 'libsoup-3.0', core_vapi],
      gir_dirs: library_dirs[0],
      install: true,
    )
  endif
endif
