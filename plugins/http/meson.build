sources = [
  'http-encode.c',
  'http-json.c',
  'http-module.c',
  'http-openapi-operation.c',
  'http-openapi-request.c',
  'http-openapi-schema.c',
  'http-openapi.c',
  'http-reply.c',
  'http-route.c',
  'http-secrets.c',
  'http-service.c',
  'http-yaml.c',
]
dependencies += [mcp_glib_http_dep, yaml_dep]
