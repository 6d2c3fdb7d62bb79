# A program that the plain compiler links cannot load a library that needs the sanitizers' runtime.
if get_option('b_sanitize') != 'none' or not have_http
  subdir_done()
endif

docs_test_depends = [mcp_glib_cli, mcp_glib_server, http_library]
foreach name, module : modules
  docs_test_depends += [module]
endforeach

foreach name : ['guides', 'help']
  test(
    name,
    build_python,
    args: [files('test_@0@.py'.format(name)), meson.project_build_root()],
    depends: [docs_test_depends, man_pages],
    env: python_test_env,
    protocol: 'tap',
    suite: 'docs',
    timeout: 300,
  )
endforeach

test('translations', find_program('../../build-aux/update-po'), args: '--check', suite: 'docs')
