sources = [
  'exec-argv.c',
  'exec-check.c',
  'exec-declared.c',
  'exec-job-tools.c',
  'exec-job.c',
  'exec-jobs.c',
  'exec-json.c',
  'exec-launcher.c',
  'exec-module.c',
  'exec-report.c',
  'exec-run-command.c',
  'exec-runner.c',
  'exec-spool.c',
]
dependencies += [text_encoding_dep, workers_dep]
