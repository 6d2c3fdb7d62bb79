sources = [
  'mcp-buffer.c',
  'mcp-child.c',
  'mcp-command.c',
  'mcp-descriptor.c',
  'mcp-pipe-reader.c',
  'mcp-error.c',
  'mcp-orphan-guard.c',
  'mcp-log-format.c',
  'mcp-log-sink.c',
  'mcp-log.c',
  'mcp-context-queue.c',
  'mcp-paths.c',
  'mcp-process.c',
  'mcp-random.c',
  'mcp-tail.c',
  'mcp-timer.c',
  'mcp-watchdog.c',
]
headers = [
  'mcp-command.h',
  'mcp-error.h',
]
private_headers = [
  'mcp-buffer-private.h',
  'mcp-child-private.h',
  'mcp-log-private.h',
  'mcp-context-queue-private.h',
  'mcp-paths-private.h',
  'mcp-random-private.h',
  'mcp-timer-private.h',
  'mcp-watchdog-private.h',
]
