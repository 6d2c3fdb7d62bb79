test_env = environment(
  {
    'G_TEST_SRCDIR': meson.current_source_dir(),
    'G_TEST_BUILDDIR': meson.current_build_dir(),
    'G_DEBUG': 'gc-friendly',
    'G_SLICE': 'always-malloc',
    'GIO_USE_VFS': 'local',
    'GSETTINGS_BACKEND': 'memory',
    'LC_ALL': 'C.UTF-8',
    'XDG_STATE_HOME': meson.current_build_dir() / 'state',
  },
)

# The keyword arguments of every test that speaks TAP.
test_defaults = {'env': test_env, 'protocol': 'tap', 'timeout': 300}

# For the tests that use common/mcp_tap.py.
python_test_env = {'PYTHONPATH': meson.current_source_dir() / 'common', 'LC_ALL': 'C.UTF-8'}
python_test_defaults = {'env': python_test_env, 'protocol': 'tap', 'timeout': 300}

# For the tests that read what earlier releases wrote.
samples_arg = '-DSAMPLES="@0@"'.format(meson.current_source_dir() / 'samples')

# Runs a pinned Node or Python tool, which is its first argument.
test_tool = find_program('tools/run')

subdir('common')
subdir('unit')
subdir('integration')
subdir('abi')
subdir('interop')
subdir('bench')
subdir('fuzz')
subdir('torture')
if have_introspection
  subdir('bindings')
endif
if have_http
  subdir('conformance')
endif
if have_http and postgres_dep.found()
  subdir('cluster')
endif
if have_introspection and have_adw and have_notes
  subdir('gnome')
endif
subdir('docs')
if not meson.is_subproject()
  subdir('packaging')
endif
