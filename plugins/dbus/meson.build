sources = ['dbus-call.c', 'dbus-methods.c', 'dbus-module.c', 'dbus-properties.c', 'dbus-report.c', 'dbus-signals.c', 'dbus-types.c']
dependencies += [bus_errors_dep, portal_request_dep]
