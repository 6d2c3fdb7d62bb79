sources = [
  'mcp-json-document.c',
  'mcp-json-keys.c',
  'mcp-json-path.c',
  'mcp-json-reader.c',
  'mcp-json-salvage.c',
  'mcp-json-writer.c',
  'mcp-json.c',
]
headers = [
  'mcp-json.h',
]
private_headers = [
  'mcp-json-private.h',
]
