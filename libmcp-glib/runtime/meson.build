sources = [
  'mcp-back-off.c',
  'mcp-buffer.c',
  'mcp-child.c',
  'mcp-command.c',
  'mcp-context-queue.c',
  'mcp-descriptor.c',
  'mcp-environ.c',
  'mcp-error.c',
  'mcp-gjs.c',
  'mcp-guard.c',
  'mcp-keyring.c',
  'mcp-log-format.c',
  'mcp-log-sink.c',
  'mcp-log.c',
  'mcp-output-budget.c',
  'mcp-paths.c',
  'mcp-pipe-reader.c',
  'mcp-pipe-writer.c',
  'mcp-random.c',
  'mcp-tail.c',
  'mcp-text-file.c',
  'mcp-text.c',
  'mcp-timer.c',
  'mcp-watch.c',
  'mcp-watchdog.c',
  'mcp-workers.c',
]
headers = [
  'mcp-back-off.h',
  'mcp-command.h',
  'mcp-environ.h',
  'mcp-error.h',
  'mcp-random.h',
]
private_headers = [
  'mcp-buffer-private.h',
  'mcp-child-private.h',
  'mcp-context-queue-private.h',
  'mcp-keyring-private.h',
  'mcp-log-private.h',
  'mcp-output-budget-private.h',
  'mcp-paths-private.h',
  'mcp-random-private.h',
  'mcp-text-file-private.h',
  'mcp-text-private.h',
  'mcp-timer-private.h',
  'mcp-watch-private.h',
]

guard = executable(
  'mcp-glib-guard',
  'guard/guard-descendants.c',
  'guard/guard-main.c',
  include_directories: config_inc,
  install: true,
  install_dir: guard_dir,
)

keyring_module = []
if secret_dep.found()
  keyring_module = shared_module(
    'keyring',
    'keyring/keyring-module.c',
    name_prefix: '',
    c_args: '-DMCP_COMPILATION',
    dependencies: [gmodule_dep, json_glib_dep, secret_dep],
    include_directories: [config_inc, core_inc],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: guard_dir,
  )
endif
