sources = [
  'exec-call.c',
  'exec-declared.c',
  'exec-job-tools.c',
  'exec-job.c',
  'exec-jobs.c',
  'exec-launcher.c',
  'exec-module.c',
  'exec-report.c',
  'exec-run-command.c',
  'exec-sandbox.c',
  'exec-spool.c',
]
dependencies += [environment_dep]
