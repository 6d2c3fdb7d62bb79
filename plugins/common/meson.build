# Compiled into each module that talks to D-Bus.
bus_errors_dep = declare_dependency(
  sources: files('bus-errors.c'),
  include_directories: include_directories('.'),
)
