sources = ['diagnostics-module.c']
