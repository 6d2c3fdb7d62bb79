sources = [
  'mcp-json-document.c',
  'mcp-json-errors.c',
  'mcp-json-keys.c',
  'mcp-json-node.c',
  'mcp-json-number.c',
  'mcp-json-path.c',
  'mcp-json-reader.c',
  'mcp-json-salvage.c',
  'mcp-json-writer.c',
  'mcp-json.c',
  'mcp-schema-adapt.c',
  'mcp-schema-compile.c',
  'mcp-schema-compiler.c',
  'mcp-schema-ecma.c',
  'mcp-schema-evaluate.c',
  'mcp-schema-keywords.c',
  'mcp-schema-pattern.c',
  'mcp-schema-references.c',
  'mcp-schema-report.c',
  'mcp-schema-values.c',
  'mcp-schema.c',
]
headers = [
  'mcp-json-node.h',
  'mcp-json.h',
  'mcp-schema.h',
]
private_headers = [
  'mcp-json-private.h',
  'mcp-schema-private.h',
]
