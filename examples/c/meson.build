echo_server = executable('echo-server', 'echo-server.c', dependencies: mcp_glib_dep)
