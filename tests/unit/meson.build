subdir('json')
subdir('runtime')
subdir('protocol')
subdir('transport')
subdir('client')
subdir('plugin')
if have_http
  subdir('http-server')
  subdir('upstream')
endif
subdir('desktop')
if uchardet_dep.found()
  subdir('text')
endif
