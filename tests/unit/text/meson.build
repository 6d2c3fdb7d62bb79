test(
  'text-encoding',
  executable(
    'test-text-encoding',
    'test-encoding.c',
    include_directories: config_inc,
    dependencies: [gio_dep, text_encoding_dep],
  ),
  suite: 'unit',
  kwargs: test_defaults,
)
