abi_script = files('test_abi.py')
abi_args = [host_machine.cpu_family(), core_library]
if have_http
  abi_args += http_library
endif
if have_adw
  abi_args += have_introspection ? [adw_library, adw_gir[0]] : adw_library
endif
if have_introspection
  abi_args += have_http ? [core_gir[0], http_gir[0]] : core_gir[0]
  abi_args += [python_overrides / 'mcp_glib/__init__.pyi', gjs_overrides / 'mcp-glib-1/index.js']
endif

test(
  'baselines',
  build_python,
  args: [abi_script, 'check', abi_args],
  env: python_test_env,
  protocol: 'tap',
  suite: 'abi',
  timeout: 300,
)

run_target('update-abi', command: [build_python, abi_script, 'update', abi_args], env: python_test_env)
