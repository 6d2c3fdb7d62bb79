# A module is a folder. Its meson.build sets `sources` (none: it is not built) and may add to
# `dependencies`. Its settings.schema.json and tool.schema.json, where they exist, are compiled in:
#
#   #include "NAME-schemas.h"
#   MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
#
# Every module is built as plugins/NAME.so, where the uninstalled server finds it.
fs = import('fs')

# The targets by name, for the `depends` of tests. One that is turned off takes its tests along.
modules = {}

subdir('common')

foreach name, wanted : have_module
  modules += {name: disabler()}
  if not wanted
    continue
  endif

  sources = []
  dependencies = [mcp_glib_dep]
  subdir(name)
  if sources.length() == 0
    continue
  endif

  schemas = configuration_data()
  foreach kind : ['settings', 'tool']
    path = name / kind + '.schema.json'
    literal = 'NULL'
    if fs.is_file(path)
      escaped = fs.read(path).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
      literal = '"' + escaped + '"'
    endif
    schemas.set(kind.to_upper() + '_SCHEMA', literal)
  endforeach

  module_sources = [configure_file(output: name + '-schemas.h', configuration: schemas)]
  foreach source : sources
    module_sources += files(name / source)
  endforeach

  modules += {
    name: shared_module(
      name,
      module_sources,
      name_prefix: '',
      c_args: '-DG_LOG_DOMAIN="Mcp-@0@"'.format(name),
      dependencies: dependencies,
      include_directories: config_inc,
      gnu_symbol_visibility: 'hidden',
      install: true,
      install_dir: module_dir,
      install_rpath: rpath['module'],
    ),
  }
endforeach
