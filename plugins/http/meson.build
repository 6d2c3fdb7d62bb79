# What it takes to map a document to tools, which the fuzzer also builds.
http_mapping_sources = files(
  'http-body.c',
  'http-media-type.c',
  'http-name.c',
  'http-secrets.c',
  'http-settings.c',
  'http-style.c',
  'http-template.c',
  'http-xml.c',
  'openapi/openapi-body.c',
  'openapi/openapi-document.c',
  'openapi/openapi-input.c',
  'openapi/openapi-keywords.c',
  'openapi/openapi-operation.c',
  'openapi/openapi-paths.c',
  'openapi/openapi-schema.c',
  'openapi/openapi-server.c',
  'openapi/openapi-swagger.c',
  'openapi/openapi-yaml.c',
)
http_mapping_dep = declare_dependency(
  sources: http_mapping_sources,
  include_directories: include_directories('.'),
  dependencies: [mcp_glib_http_dep, text_encoding_dep, yaml_dep],
)

sources = [
  'http-declaration.c',
  'http-headers.c',
  'http-module.c',
  'http-pages.c',
  'http-reply.c',
  'http-route.c',
  'http-service.c',
]
dependencies += [http_mapping_dep, workers_dep]
