test_common_args = [
  '-DMCP_COMPILATION',
  '-DSOURCE_DIR="@0@"'.format(meson.project_source_root()),
]
if get_option('b_sanitize') != 'none'
  test_common_args += '-DHAVE_SANITIZER'
endif

# It links neither the shared nor the static library, so that each test can choose.
test_common = static_library(
  'mcp-test',
  'mcp-test-files.c',
  'mcp-test-json.c',
  'mcp-test-nginx.c',
  'mcp-test-peer-child.c',
  'mcp-test-peer-send.c',
  'mcp-test-peer.c',
  'mcp-test-postgres.c',
  'mcp-test-process.c',
  'mcp-test-schema.c',
  'mcp-test-upstream.c',
  'mcp-test-wait.c',
  'mcp-test-wire.c',
  c_args: test_common_args,
  dependencies: [core_public_deps, gio_unix_dep],
  include_directories: core_inc,
)

test_common_dep = declare_dependency(
  link_with: test_common,
  dependencies: [core_public_deps, gio_unix_dep],
  include_directories: include_directories('.'),
)

test(
  'helpers',
  executable('test-helpers', 'test-helpers.c', dependencies: [mcp_glib_dep, test_common_dep]),
  suite: 'unit',
  kwargs: test_defaults,
)
