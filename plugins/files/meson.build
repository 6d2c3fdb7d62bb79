sources = [
  'files-glob.c',
  'files-list.c',
  'files-module.c',
  'files-place.c',
  'files-read.c',
  'files-resources.c',
  'files-search.c',
  'files-watcher.c',
  'files-write.c',
]
