sources = [
  'mcp-expand.c',
  'mcp-isolation.c',
  'mcp-manifest-file.c',
  'mcp-manifest-loop.c',
  'mcp-manifest-schema.c',
  'mcp-manifest-servers.c',
  'mcp-manifest.c',
  'mcp-module.c',
  'mcp-path-set.c',
  'mcp-placeholders.c',
  'mcp-plugin-features.c',
  'mcp-plugin-loader.c',
  'mcp-plugin-places.c',
  'mcp-plugin-settings.c',
  'mcp-plugin.c',
  'mcp-slot.c',
  'mcp-source.c',
  'mcp-trust.c',
]
headers = [
  'mcp-module.h',
  'mcp-placeholders.h',
  'mcp-plugin-loader.h',
  'mcp-plugin.h',
]
private_headers = [
  'mcp-plugin-loader-private.h',
]

# Manifests are checked against the same schema that editors get.
manifest_schema = import('fs').read('../../data/manifest.schema.json')
manifest_schema = manifest_schema.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
configure_file(
  output: 'mcp-manifest-schema-text.h',
  configuration: {'MANIFEST_SCHEMA': '"' + manifest_schema + '"'},
)
