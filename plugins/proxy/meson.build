sources = [
  'proxy-aliases.c',
  'proxy-catalogue.c',
  'proxy-deadline.c',
  'proxy-failure.c',
  'proxy-guest.c',
  'proxy-launcher.c',
  'proxy-memory.c',
  'proxy-messages.c',
  'proxy-module.c',
  'proxy-params.c',
  'proxy-questions.c',
  'proxy-relays.c',
  'proxy-rounds.c',
  'proxy-upstream.c',
  'proxy-util.c',
]
dependencies += [sandbox_dep, workers_dep]
