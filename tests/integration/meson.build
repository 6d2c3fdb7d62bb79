subdir('server')
subdir('program')
subdir('exec')
subdir('files')
subdir('sqlite')
subdir('cli')
subdir('proxy')
if have_http
  subdir('http-module')
  subdir('network')
  subdir('http-client')
endif
subdir('state')
subdir('monitor')
