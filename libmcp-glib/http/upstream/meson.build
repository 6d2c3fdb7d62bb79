sources = [
  'mcp-address.c',
]
headers = []
private_headers = [
  'mcp-address-private.h',
]
