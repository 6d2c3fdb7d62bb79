sources = [
  'postgres-call.c',
  'postgres-declared.c',
  'postgres-module.c',
  'postgres-query.c',
  'postgres-values.c',
]
dependencies += [postgres_connection_dep, sql_dep]
