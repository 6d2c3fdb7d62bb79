sources = [
  'mcp-actions.c',
  'mcp-bus.c',
  'mcp-connect.c',
  'mcp-export.c',
  'mcp-variant-from-json.c',
  'mcp-variant-schema.c',
  'mcp-variant.c',
]
headers = ['mcp-desktop.h', 'mcp-variant.h']
private_headers = ['mcp-desktop-private.h']
