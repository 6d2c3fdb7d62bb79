project(
  'mcp-glib',
  'c',
  version: '1.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

if get_option('wheel')
  subdir('build-aux/wheel')
  subdir_done()
endif

gnome = import('gnome')
pkgconfig = import('pkgconfig')
cc = meson.get_compiler('c')

version_parts = meson.project_version().split('.')

# The API is never broken, so neither this nor the first number of the libraries changes.
api_version = '1'
library_version = '0.@0@.@1@'.format(version_parts[1], version_parts[2])

prefix = get_option('prefix')
libdir = prefix / get_option('libdir')
pkglibdir = libdir / 'mcp-glib'
pkgdatadir = prefix / get_option('datadir') / 'mcp-glib'
module_subdir = 'mcp-glib' / 'modules-' + api_version
module_dir = libdir / module_subdir
# Not in pkglibdir, which belongs to the server's package.
guard_dir = get_option('libdir') / 'libmcp-glib-' + api_version
plugin_subdir = 'mcp-glib' / 'plugins'
plugin_dir = prefix / get_option('datadir') / plugin_subdir

build_python = find_program('python3')
# Given two paths, prints the first as it is seen from the second.
relative_path = [build_python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))']

# The install_rpath for each place. It is relative, so that an installation can be moved, and
# empty where the dynamic linker looks anyway.
rpath = {}
foreach place, directory : {
  'program': prefix / get_option('bindir'),
  'library': libdir,
  'part': pkglibdir,
  'module': module_dir,
  'module-part': module_dir / 'name',
}
  to_libdir = run_command(relative_path, libdir, directory, check: true).stdout().strip()
  rpath += {place: prefix == '/usr' ? '' : '$ORIGIN' / to_libdir}
endforeach

gio_dep = dependency('gio-2.0', version: '>= 2.74')
gio_unix_dep = dependency('gio-unix-2.0')
gmodule_dep = dependency('gmodule-no-export-2.0')
json_glib_dep = dependency('json-glib-1.0', version: '>= 1.6')
nettle_dep = dependency('nettle', version: '>= 3.6')
dl_dep = dependency('dl')
math_dep = cc.find_library('m', required: false)
soup_dep = dependency('libsoup-3.0', version: '>= 3.2', required: get_option('http'))
gnutls_dep = dependency('gnutls', version: '>= 3.6.5', required: get_option('http'))
sqlite_dep = dependency('sqlite3', required: get_option('sqlite'))
postgres_dep = dependency('libpq', version: '>= 14', required: get_option('postgres'))

have_http = soup_dep.found() and gnutls_dep.found()
have_introspection = find_program('g-ir-scanner', required: get_option('introspection')).found()

http_module = get_option('module_http').require(have_http, error_message: 'it needs -Dhttp')
jose_dep = dependency('jose', required: get_option('jwt').require(have_http, error_message: 'it needs -Dhttp'))
secret_dep = dependency('libsecret-1', required: get_option('keyring'))
yaml_dep = dependency('yaml-0.1', required: http_module)
pixbuf_dep = dependency('gdk-pixbuf-2.0', required: get_option('module_desktop'))
uchardet_dep = dependency(
  'uchardet',
  required: get_option('module_exec').enabled() or get_option('module_files').enabled() or http_module.enabled(),
)
sqlite_module = get_option('module_sqlite').require(sqlite_dep.found(), error_message: 'it needs -Dsqlite')

needs_toolkit = get_option('adw').enabled() or get_option('notes').enabled()
gtk_dep = dependency('gtk4', version: '>= 4.8', required: needs_toolkit)
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', required: needs_toolkit)
toolkit_args = ['-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2']
have_adw = get_option('adw').allowed() and adwaita_dep.found()
have_notes = get_option('notes').allowed() and adwaita_dep.found()

have_module = {
  'apps': get_option('module_apps').allowed(),
  'dbus': get_option('module_dbus').allowed(),
  'desktop': pixbuf_dep.found(),
  'diagnostics': true,
  'exec': get_option('module_exec').allowed() and uchardet_dep.found(),
  'files': get_option('module_files').allowed() and uchardet_dep.found(),
  'http': yaml_dep.found() and uchardet_dep.found(),
  'postgres': postgres_dep.found(),
  'proxy': get_option('module_proxy').allowed(),
  'sqlite': sqlite_module.allowed(),
}

docs = get_option('docs').require(have_introspection, error_message: 'it needs -Dintrospection')
gi_docgen = find_program('gi-docgen', required: docs.disable_auto_if(meson.is_subproject()), native: true)

gettext_package = 'libmcp-glib-' + api_version

# By this file the library knows that it is not installed, also as a subproject.
build_marker = 'mcp-glib-uninstalled'
configure_file(output: build_marker, configuration: {})

# The Python that has PyGObject is often not the first one on PATH.
python_path = get_option('python')
foreach name : python_path == 'python3' ? ['python3', '/usr/bin/python3'] : [python_path]
  program = find_program(name, required: false)
  if program.found() and run_command(program, '-c', 'import gi.types', check: false).returncode() == 0
    python_path = program.full_path()
    break
  endif
endforeach

bindings_python = find_program(python_path, required: false)
python_dir = get_option('python_dir')
if python_dir == '' and bindings_python.found()
  python_dir = run_command(bindings_python, files('build-aux/find-site-dir.py'), prefix, check: true).stdout().strip()
endif
gjs_dir = prefix / get_option('datadir') / 'gjs-1.0'

config = configuration_data()
config.set_quoted('GETTEXT_PACKAGE', gettext_package)
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set_quoted('MCP_MODULE_DIR', module_dir)
config.set_quoted('MCP_PLUGIN_DIR', plugin_dir)
config.set_quoted('MCP_BUILD_MARKER', build_marker)
config.set_quoted('MCP_PREFIX', prefix)
config.set_quoted('MCP_LIBDIR', get_option('libdir'))
config.set_quoted('MCP_MODULEDIR', get_option('libdir') / module_subdir)
config.set_quoted('MCP_PKGLIBDIR', get_option('libdir') / 'mcp-glib')
config.set_quoted('MCP_PLUGINDIR', get_option('datadir') / plugin_subdir)
config.set_quoted('MCP_GUARD', guard_dir / 'mcp-glib-guard')
config.set_quoted('MCP_KEYRING', guard_dir / 'keyring.so')
config.set_quoted('MCP_PYTHONDIR', run_command(relative_path, prefix / python_dir, prefix, check: true).stdout().strip())
config.set_quoted('MCP_GJSDIR', get_option('datadir') / 'gjs-1.0')
config.set_quoted('MCP_LOCALEDIR', get_option('localedir'))
config.set('HAVE_CLOSEFROM', cc.has_function('closefrom'))
config.set('HAVE_HTTP', have_http)
config.set('HAVE_JOSE', jose_dep.found())
config.set('HAVE_LIBSECRET', secret_dep.found())
config.set('HAVE_POSTGRES', postgres_dep.found())
config.set('HAVE_SQLITE', sqlite_dep.found())
config.set_quoted('MCP_PYTHON', python_path)
configure_file(output: 'config.h', configuration: config)
config_inc = include_directories('.')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_USE_STRUCTURED',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DJSON_VERSION_MIN_REQUIRED=JSON_VERSION_1_6',
  '-DJSON_VERSION_MAX_ALLOWED=JSON_VERSION_1_6',
  '-DSOUP_VERSION_MIN_REQUIRED=SOUP_VERSION_3_2',
  '-DSOUP_VERSION_MAX_ALLOWED=SOUP_VERSION_3_2',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-declarations',
    '-Wmissing-prototypes',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)
# Before 15, Clang calls a variable unused whose only use is its cleanup, such as a held lock.
if cc.get_id() == 'clang' and cc.version().version_compare('< 15')
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif
if get_option('optimization') not in ['0', 'g']
  add_project_arguments('-DG_DISABLE_CAST_CHECKS', language: 'c')
endif

subdir('libmcp-glib')
if have_adw
  subdir('libmcp-glib-adw')
  subdir('inspector')
endif
subdir('plugins')
subdir('server')
subdir('cli')
subdir('examples')
subdir('data')
subdir('po')
if gi_docgen.found()
  subdir('docs/reference')
endif
if get_option('tests')
  subdir('tests')
endif

summary({'Prefix': prefix, 'Modules': module_dir, 'Plugins': plugin_dir}, section: 'Directories')
summary(
  {
    'HTTP': have_http,
    'Signed tokens': jose_dep.found(),
    'Durable store': sqlite_dep.found(),
    'Store across machines': postgres_dep.found(),
    'Widgets and inspector': have_adw,
    'Introspection': have_introspection,
    'Reference': gi_docgen.found(),
  },
  bool_yn: true,
  section: 'Features',
)
summary(have_module, bool_yn: true, section: 'Modules')
