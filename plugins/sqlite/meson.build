sources = [
  'sqlite-connection.c',
  'sqlite-declared.c',
  'sqlite-module.c',
  'sqlite-query.c',
  'sqlite-script.c',
  'sqlite-values.c',
]
dependencies += [sql_dep, sqlite_dep]
