sources = [
  'desktop-applications.c',
  'desktop-bus.c',
  'desktop-keys.c',
  'desktop-media.c',
  'desktop-module.c',
  'desktop-notifications.c',
  'desktop-search.c',
  'desktop-settings.c',
  'desktop-tool.c',
  'desktop-watch.c',
]
dependencies += [bus_errors_dep, gio_unix_dep]
