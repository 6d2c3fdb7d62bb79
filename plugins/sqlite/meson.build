sources = [
  'sql-connection.c',
  'sql-declared.c',
  'sql-module.c',
  'sql-query.c',
  'sql-values.c',
]
dependencies += sqlite_dep
