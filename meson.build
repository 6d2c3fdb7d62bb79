project(
  'mcp-glib',
  'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

gnome = import('gnome')
pkgconfig = import('pkgconfig')
cc = meson.get_compiler('c')

api_version = '1'
library_version = '0.0.0'

prefix = get_option('prefix')
module_dir = prefix / get_option('libdir') / 'mcp-glib' / 'modules-' + api_version
plugin_dir = prefix / get_option('datadir') / 'mcp-glib' / 'plugins'

gio_dep = dependency('gio-2.0', version: '>= 2.74')
gio_unix_dep = dependency('gio-unix-2.0')
gmodule_dep = dependency('gmodule-no-export-2.0')
json_glib_dep = dependency('json-glib-1.0', version: '>= 1.6')
math_dep = cc.find_library('m', required: false)
soup_dep = dependency('libsoup-3.0', version: '>= 3.2', required: get_option('http'))
sqlite_dep = dependency('sqlite3', required: get_option('sqlite'))
yaml_dep = dependency('yaml-0.1', required: get_option('http'))

have_http = soup_dep.found() and yaml_dep.found()
have_introspection = find_program('g-ir-scanner', required: get_option('introspection')).found()

config = configuration_data()
config.set_quoted('GETTEXT_PACKAGE', 'libmcp-glib-' + api_version)
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set_quoted('LOCALEDIR', prefix / get_option('localedir'))
config.set_quoted('MCP_MODULE_DIR', module_dir)
config.set_quoted('MCP_PLUGIN_DIR', plugin_dir)
config.set('HAVE_HTTP', have_http)
config.set('HAVE_SQLITE', sqlite_dep.found())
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
if get_option('optimization') not in ['0', 'g']
  add_project_arguments('-DG_DISABLE_CAST_CHECKS', language: 'c')
endif

subdir('libmcp-glib')
subdir('plugins')
subdir('server')
subdir('cli')
subdir('examples')
subdir('data')
if get_option('tests')
  subdir('tests')
endif
