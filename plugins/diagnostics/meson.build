sources = ['diagnostics.c']
