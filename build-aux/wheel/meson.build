# A wheel can only install below site-packages, so the project is built with a prefix inside its
# own Python package. Its libraries and programs find each other by relative paths.
needed = {
  'gio-2.0': ['libglib2.0-dev', '2.74'],
  'gnutls': ['libgnutls28-dev', '3.6.5'],
  'gobject-introspection-1.0': ['libgirepository1.0-dev', '1.74'],
  'json-glib-1.0': ['libjson-glib-dev', '1.6'],
  'libsoup-3.0': ['libsoup-3.0-dev', '3.2'],
  'nettle': ['nettle-dev', '3.6'],
  'sqlite3': ['libsqlite3-dev', '3'],
}
missing = []
foreach name, package : needed
  if not dependency(name, version: '>= ' + package[1], required: false).found()
    missing += '@0@ @1@ (@2@ on Debian)'.format(name, package[1], package[0])
  endif
endforeach
if missing.length() > 0
  error('Install the development files of: ' + ', '.join(missing))
endif

python = import('python').find_installation(pure: false)
custom_target(
  output: ['mcp_glib', 'gi', 'gi-stubs'],
  command: [python, files('stage.py'), find_program('meson'), meson.project_source_root(), '@PRIVATE_DIR@', '@OUTDIR@'],
  console: true,
  build_always_stale: true,
  install: true,
  install_dir: python.get_install_dir(),
)
