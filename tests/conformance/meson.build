conformance_runner = find_program('run.py')

# The fixtures by the side that they play. Each uses the public API alone.
conformance_fixtures = {
  'client': executable(
    'conformance-client',
    'client/browser.c',
    'client/main.c',
    dependencies: mcp_glib_http_dep,
  ),
  'server': executable(
    'conformance-server',
    'server/asking.c',
    'server/main.c',
    'server/prompts.c',
    'server/resources.c',
    'server/tasks.c',
    'server/tools.c',
    dependencies: mcp_glib_http_dep,
  ),
}

foreach side, fixture : conformance_fixtures
  foreach revision : ['2025-11-25', '2026-07-28']
    test(
      side + '-' + revision,
      conformance_runner,
      args: [side, revision, fixture.full_path()],
      depends: fixture,
      suite: 'conformance',
      # Several scenarios wait less than a second for an answer.
      is_parallel: false,
      kwargs: test_defaults,
    )
  endforeach
endforeach
