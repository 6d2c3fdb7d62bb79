/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "dbus-module.h"
#include "portal-request.h"

typedef struct
{
  McpRequest *request;
  char *name;
  ReplyFunc convert;
  gpointer info;
  GDestroyNotify free_info;
} Call;

static void
on_reply (GObject *bus, GAsyncResult *result, gpointer user_data)
{
  g_autofree Call *call = user_data;
  g_autoptr (McpRequest) request = call->request;
  g_autofree char *name = call->name;
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply =
      g_dbus_connection_call_finish (G_DBUS_CONNECTION (bus), result, &error);
  g_autoptr (JsonNode) answer = reply != NULL ? call->convert (reply, call->info) : NULL;

  g_clear_pointer (&call->info, call->free_info);

  if (answer != NULL)
    {
      mcp_request_return_structured (request, answer);
      return;
    }

  bus_explain_error (request, name, &error);
  mcp_request_return_error (request, error);
}

static GDBusCallFlags
get_call_flags (Service *self)
{
  return self->activate ? G_DBUS_CALL_FLAGS_NONE : G_DBUS_CALL_FLAGS_NO_AUTO_START;
}

void
service_call (Service *self,
              McpRequest *request,
              const char *interface,
              const char *method,
              GVariant *parameters,
              const GVariantType *reply_type,
              ReplyFunc convert,
              gpointer info,
              GDestroyNotify free_info)
{
  Call call = { g_object_ref (request), g_strdup (self->name), convert, info, free_info };

  g_dbus_connection_call (self->bus, self->name, self->path, interface, method, parameters,
                          reply_type, get_call_flags (self), bus_get_timeout (request),
                          mcp_request_get_cancellable (request), on_reply,
                          g_memdup2 (&call, sizeof call));
}

static void
on_response (GObject *bus, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) results = portal_request_finish (result, &error);
  g_autoptr (JsonNode) answer = results != NULL ? mcp_variant_to_json (results) : NULL;

  if (answer != NULL)
    {
      mcp_request_return_structured (request, answer);
      return;
    }

  if (error->domain != MCP_ERROR)
    bus_explain_error (request, "The portal", &error);
  mcp_request_return_error (request, error);
}

void
service_call_portal (Service *self, McpRequest *request, const char *method, GVariant *parameters)
{
  portal_request_async (self->bus, self->name, self->path, self->interface, method, parameters,
                        mcp_request_get_cancellable (request), on_response, g_object_ref (request));
}
