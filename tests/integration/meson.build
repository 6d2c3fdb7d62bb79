subdir('server')
subdir('program')
subdir('exec')
subdir('files')
subdir('sqlite')
subdir('postgres')
subdir('cli')
subdir('proxy')
if have_http
  subdir('http-module')
  subdir('http-client')
  subdir('oauth')
endif
subdir('state')
subdir('monitor')
subdir('desktop')
subdir('locale')
if have_http
  subdir('network')
endif
subdir('values')
subdir('policies')
