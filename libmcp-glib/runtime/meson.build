sources = [
  'mcp-back-off.c',
  'mcp-buffer.c',
  'mcp-child.c',
  'mcp-command.c',
  'mcp-context-queue.c',
  'mcp-descriptor.c',
  'mcp-error.c',
  'mcp-guard.c',
  'mcp-log-format.c',
  'mcp-log-sink.c',
  'mcp-log.c',
  'mcp-output-budget.c',
  'mcp-paths.c',
  'mcp-pipe-reader.c',
  'mcp-pipe-writer.c',
  'mcp-random.c',
  'mcp-tail.c',
  'mcp-timer.c',
  'mcp-watch.c',
  'mcp-watchdog.c',
]
headers = [
  'mcp-back-off.h',
  'mcp-command.h',
  'mcp-error.h',
  'mcp-random.h',
]
private_headers = [
  'mcp-buffer-private.h',
  'mcp-child-private.h',
  'mcp-context-queue-private.h',
  'mcp-log-private.h',
  'mcp-output-budget-private.h',
  'mcp-paths-private.h',
  'mcp-random-private.h',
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
