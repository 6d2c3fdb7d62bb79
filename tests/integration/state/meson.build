work_module = shared_module('work', 'work.c', name_prefix: '', dependencies: mcp_glib_dep)
work_args = [
  '-DSERVER="@0@"'.format(mcp_glib_server.full_path()),
  '-DWORK_MODULE="@0@"'.format(work_module.full_path()),
]
work_depends = [mcp_glib_server, work_module, modules['diagnostics']]

state_tests = {'callers': 'whoami.c', 'own-store': 'whoami.c'}
if sqlite_dep.found()
  state_tests += {
    'formats': ['whoami.c', files('../../../server/server-sqlite-store.c')],
    'idempotency': 'harness.c',
    'tasks': 'harness.c',
  }
endif

foreach name, sources : state_tests
  test(
    'state-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      sources,
      c_args: [work_args, samples_arg],
      include_directories: include_directories('../../../server'),
      dependencies: [mcp_glib_private_dep, test_common_dep, sqlite_dep],
    ),
    depends: work_depends,
    suite: 'integration',
    kwargs: test_defaults,
  )
endforeach

contract_sources = []
contract_deps = [mcp_glib_static_dep, test_common_dep]
if sqlite_dep.found()
  contract_sources += files('../../../server/server-sqlite-store.c')
  contract_deps += sqlite_dep
endif
if postgres_dep.found()
  contract_sources += postgres_store_sources
  contract_deps += postgres_connection_dep
endif

test(
  'state-contract',
  executable(
    'test-contract',
    'test-contract.c',
    contract_sources,
    include_directories: include_directories('../../../server'),
    dependencies: contract_deps,
  ),
  suite: 'integration',
  kwargs: test_defaults,
)
