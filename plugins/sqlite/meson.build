sources = [
  'sqlite-connection.c',
  'sqlite-declared.c',
  'sqlite-module.c',
  'sqlite-query.c',
  'sqlite-script.c',
  'sqlite-text.c',
  'sqlite-values.c',
]
dependencies += sqlite_dep
