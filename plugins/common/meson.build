# Each is compiled into the modules that use it.
common_inc = include_directories('.')

bus_errors_dep = declare_dependency(sources: files('bus-errors.c'), include_directories: common_inc)
text_encoding_dep = declare_dependency(
  sources: files('text-encoding.c'),
  include_directories: common_inc,
  dependencies: uchardet_dep,
)
postgres_connection_dep = declare_dependency(
  sources: files('postgres-connection.c'),
  include_directories: common_inc,
  dependencies: postgres_dep,
)
sql_dep = declare_dependency(
  sources: files('sql-rows.c', 'sql-text.c', 'sql-tools.c'),
  include_directories: common_inc,
)
workers_dep = declare_dependency(sources: files('workers.c'), include_directories: common_inc)
portal_request_dep = declare_dependency(sources: files('portal-request.c'), include_directories: common_inc)
