sources = [
  'loader/mcp-isolation.c',
  'loader/mcp-plugin-registry.c',
  'loader/mcp-plugin-versions.c',
  'loader/mcp-scan.c',
  'loader/mcp-script.c',
  'loader/mcp-source.c',
  'loader/mcp-watcher.c',
  'manifest/mcp-env-file.c',
  'manifest/mcp-file-stamps.c',
  'manifest/mcp-host-file.c',
  'manifest/mcp-manifest-file.c',
  'manifest/mcp-manifest-schema.c',
  'manifest/mcp-manifest.c',
  'manifest/mcp-recursion.c',
  'manifest/mcp-trust.c',
  'manifest/mcp-variables.c',
  'mcp-confirmation.c',
  'mcp-feature-set.c',
  'mcp-module.c',
  'mcp-path-set.c',
  'mcp-placeholders.c',
  'mcp-plugin-config.c',
  'mcp-plugin-environment.c',
  'mcp-plugin-loader.c',
  'mcp-plugin.c',
  'mcp-worker-guard.c',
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
