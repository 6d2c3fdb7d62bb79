test(
  'http-reader',
  executable('test-http-reader', 'test-http-reader.c', dependencies: mcp_glib_http_static_dep),
  suite: 'unit',
  kwargs: test_defaults,
)
