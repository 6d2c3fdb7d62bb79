bindings_env = test_env
foreach name, paths : bindings_paths
  bindings_env.prepend(name, paths)
endforeach
bindings_env.set('PYTHONPYCACHEPREFIX', meson.current_build_dir() / 'pycache')
bindings_env.set('MCP_BUILD_ROOT', meson.project_build_root())
bindings_env.set('MCP_HAVE_HTTP', have_http.to_string())

bindings_depends = typelibs + [mcp_glib_cli, mcp_glib_server] + [modules['apps'], modules['diagnostics'], modules['proxy']]

# An interpreter cannot load a library that was built with a sanitizer. Each suite says for
# itself when PyGObject, GJS or Vala is missing.
if bindings_python.found() and get_option('b_sanitize') == 'none'
  foreach name : ['applications', 'clients', 'docs', 'extending', 'host', 'install', 'new_plugin', 'pydantic', 'python', 'scripts', 'servers', 'stress']
    test(
      name.replace('_', '-'),
      bindings_python,
      args: [files('run.py'), 'test_' + name],
      depends: bindings_depends,
      suite: 'bindings',
      kwargs: test_defaults + {'env': bindings_env},
    )
  endforeach
endif
