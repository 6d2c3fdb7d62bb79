sources = ['apps-module.c', 'apps-relay.c']
