subdir('c')
subdir('notes')
