subdir('server')
subdir('program')
subdir('exec')
subdir('cli')
subdir('proxy')
if have_http
  subdir('http-module')
endif
