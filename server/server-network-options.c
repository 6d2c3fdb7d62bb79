/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-network-options.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "runtime/mcp-paths-private.h"
#include "server-jwt-part.h"
#include "server-part.h"
#include "server-service.h"

#define DEFAULT_MAX_CONNECTIONS 4096
#define MAX_TOKEN_SIZE 4096

NetworkOptions *
network_options_new (void)
{
  NetworkOptions *self = g_new0 (NetworkOptions, 1);

  self->limits = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
network_options_free (NetworkOptions *self)
{
  g_free (self->socket);
  g_free (self->http);
  g_free (self->token_file);
  g_free (self->tls_certificate);
  g_free (self->tls_key);
  g_strfreev (self->hosts);
  g_strfreev (self->origins);
  g_free (self->issuer);
  g_free (self->resource);
  g_free (self->introspection);
  g_free (self->jwks);
  g_free (self->audience);
  g_free (self->scope_claim);
  g_free (self->client_id);
  g_free (self->secret_file);
  g_strfreev (self->scopes);
  g_hash_table_unref (self->limits);
  g_free (self);
}

static gboolean
on_limit (const char *flag, const char *text, gpointer data, GError **error)
{
  NetworkOptions *self = data;
  gboolean is_count = g_str_has_prefix (flag, "--max-");
  char *end;
  double value = g_ascii_strtod (text, &end);

  if (*end != '\0' || !(value >= 0.001 && value <= G_MAXINT) || (is_count && value != (int) value))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   is_count ? _ ("%s takes a positive whole number, not “%s”")
                            : _ ("%s takes seconds, at least 0.001, not “%s”"),
                   flag, text);
      return FALSE;
    }

  g_hash_table_insert (self->limits, g_strdup (flag + strlen ("--")),
                       g_memdup2 (&value, sizeof value));
  return TRUE;
}

static gboolean
has_oauth_flags (NetworkOptions *self)
{
  return self->issuer != NULL || self->resource != NULL || self->introspection != NULL ||
         self->client_id != NULL || self->secret_file != NULL || self->scopes != NULL ||
         self->jwks != NULL || self->audience != NULL || self->scope_claim != NULL;
}

static gboolean
has_http_flags (NetworkOptions *self)
{
  return self->token_file != NULL || self->no_auth || self->tls_certificate != NULL ||
         self->hosts != NULL || self->origins != NULL || has_oauth_flags (self) ||
         g_hash_table_size (self->limits) >
             (network_options_listen (self) &&
              g_hash_table_contains (self->limits, "max-connections"));
}

static void
expand_paths (NetworkOptions *self)
{
  char **paths[] = { &self->socket, &self->token_file, &self->secret_file, &self->tls_certificate,
                     &self->tls_key };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autofree char *given = *paths[i];

      *paths[i] = given != NULL ? mcp_path_expand_home (given) : NULL;
    }
}

static gboolean
finish_parsing (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  NetworkOptions *self = data;
  const char *problem = NULL;

  if (!service_check_sockets (error))
    return FALSE;

  if ((self->token_file != NULL) + self->no_auth + has_oauth_flags (self) > 1)
    problem = _ ("--token-file, --no-auth and the OAuth flags contradict each other");
  else if (has_oauth_flags (self) && self->issuer == NULL)
    problem = _ ("OAuth needs --oauth-issuer");
  else if (self->introspection != NULL && self->jwks != NULL)
    problem = _ ("--oauth-introspection and --oauth-jwks contradict each other");
  else if (self->introspection == NULL && self->client_id != NULL)
    problem = _ ("--oauth-client-id needs --oauth-introspection");
  else if ((self->client_id == NULL) != (self->secret_file == NULL))
    problem = _ ("--oauth-client-id and --oauth-client-secret-file go together");
  else if (self->tls_key != NULL && self->tls_certificate == NULL)
    problem = _ ("--tls-key needs --tls-certificate");
  else if (!network_options_serve_http (self) && has_http_flags (self))
    problem = _ ("A flag of the HTTP transport was given without --http");

  /* After a failure, GOption frees the strings that it made. */
  if (problem != NULL)
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, problem);
  else
    expand_paths (self);
  return problem == NULL;
}

GOptionGroup *
network_options_create_group (NetworkOptions *self)
{
  const GOptionEntry entries[] = {
    { "socket", 0, 0, G_OPTION_ARG_FILENAME, &self->socket, N_ ("Serve this user on a Unix socket"),
      N_ ("PATH") },
    { "http", 0, 0, G_OPTION_ARG_STRING, &self->http,
      N_ ("Serve Streamable HTTP at /mcp, on loopback unless HOST is given"), N_ ("[HOST:]PORT") },
    { "token-file", 0, 0, G_OPTION_ARG_FILENAME, &self->token_file,
      N_ ("Require the bearer token in FILE"), N_ ("FILE") },
    { "no-auth", 0, 0, G_OPTION_ARG_NONE, &self->no_auth,
      N_ ("Serve anyone who can reach the port") },
    { "oauth-issuer", 0, 0, G_OPTION_ARG_STRING, &self->issuer,
      N_ ("Require OAuth tokens from this authorization server"), N_ ("URL") },
    { "oauth-jwks", 0, 0, G_OPTION_ARG_STRING, &self->jwks,
      N_ ("Its keys, if its metadata does not name them"), N_ ("URL") },
    { "oauth-audience", 0, 0, G_OPTION_ARG_STRING, &self->audience,
      N_ ("What tokens must be for, if not this server’s URL"), N_ ("VALUE") },
    { "oauth-scope-claim", 0, 0, G_OPTION_ARG_STRING, &self->scope_claim,
      N_ ("Count the values of this claim as scopes"), N_ ("NAME") },
    { "oauth-introspection", 0, 0, G_OPTION_ARG_STRING, &self->introspection,
      N_ ("Ask this endpoint about tokens, in place of checking signatures"), N_ ("URL") },
    { "oauth-client-id", 0, 0, G_OPTION_ARG_STRING, &self->client_id,
      N_ ("This server’s name at that endpoint"), N_ ("ID") },
    { "oauth-client-secret-file", 0, 0, G_OPTION_ARG_FILENAME, &self->secret_file,
      N_ ("Its secret there"), N_ ("FILE") },
    { "oauth-resource", 0, 0, G_OPTION_ARG_STRING, &self->resource,
      N_ ("This server’s public URL, which tokens must be for"), N_ ("URL") },
    { "oauth-scope", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->scopes,
      N_ ("Require SCOPE of every token"), N_ ("SCOPE") },
    { "tls-certificate", 0, 0, G_OPTION_ARG_FILENAME, &self->tls_certificate,
      N_ ("Serve HTTPS with the PEM certificate chain in FILE"), N_ ("FILE") },
    { "tls-key", 0, 0, G_OPTION_ARG_FILENAME, &self->tls_key,
      N_ ("The PEM key, if it is not in the certificate’s file"), N_ ("FILE") },
    { "http-host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->hosts,
      N_ ("Accept NAME in the Host header"), N_ ("NAME") },
    { "http-origin", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->origins,
      N_ ("Let web pages from ORIGIN use the server"), N_ ("ORIGIN") },
    { "max-connections", 0, 0, G_OPTION_ARG_CALLBACK, on_limit, N_ ("Connections at once (4096)"),
      N_ ("N") },
    { "max-sessions", 0, 0, G_OPTION_ARG_CALLBACK, on_limit, N_ ("HTTP sessions at once (4096)"),
      N_ ("N") },
    { "idle-timeout", 0, 0, G_OPTION_ARG_CALLBACK, on_limit,
      N_ ("Life of an HTTP connection without a request (75)"), N_ ("SECONDS") },
    { "io-timeout", 0, 0, G_OPTION_ARG_CALLBACK, on_limit,
      N_ ("Longest wait for a slow HTTP client (30)"), N_ ("SECONDS") },
    { "session-timeout", 0, 0, G_OPTION_ARG_CALLBACK, on_limit,
      N_ ("Life of an unused HTTP session (1800)"), N_ ("SECONDS") },
    { "keep-alive-interval", 0, 0, G_OPTION_ARG_CALLBACK, on_limit,
      N_ ("Time between keep-alives on a quiet stream (3)"), N_ ("SECONDS") },
    G_OPTION_ENTRY_NULL,
  };
  GOptionGroup *group =
      g_option_group_new ("network", N_ ("Listening, in place of stdio:"),
                          N_ ("Show the flags for --http and --socket"), self, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_set_parse_hooks (group, NULL, finish_parsing);
  g_option_group_add_entries (group, entries);
  return group;
}

gboolean
network_options_listen (const NetworkOptions *self)
{
  return network_options_serve_http (self) || self->socket != NULL ||
         service_get_socket (TRUE) != NULL;
}

gboolean
network_options_serve_http (const NetworkOptions *self)
{
  return self->http != NULL || service_get_socket (FALSE) != NULL;
}

guint
network_options_get_max_connections (const NetworkOptions *self)
{
  const double *value = g_hash_table_lookup (self->limits, "max-connections");

  return value != NULL ? (guint) *value : DEFAULT_MAX_CONNECTIONS;
}

static char *
read_token (const char *path, GError **error)
{
  g_autofree char *token = NULL;
  gboolean valid;
  GStatBuf status;

  if (!g_file_get_contents (path, &token, NULL, error))
    return NULL;

  g_strstrip (token);
  valid = *token != '\0' && strlen (token) <= MAX_TOKEN_SIZE;
  for (const char *c = token; valid && *c != '\0'; c++)
    valid = g_ascii_isgraph (*c);
  if (!valid)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _ ("%s must hold one token of 1 to %d ASCII characters, without spaces"), path,
                   MAX_TOKEN_SIZE);
      return NULL;
    }

  if (g_stat (path, &status) == 0 && (status.st_mode & S_IROTH))
    g_message (_ ("Every user may read the token in %s"), path);
  return g_steal_pointer (&token);
}

static gboolean
use_signatures (const NetworkOptions *self, GObject *http, GError **error)
{
#ifdef HAVE_JOSE
  const JwtPart *part = part_load (JWT_PART_NAME, JWT_PART_SYMBOL, error);

  return part != NULL && part->use_keys (http, self->jwks, error);
#else
  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
      _ ("This build cannot verify signed tokens, so it needs --oauth-introspection"));
  return FALSE;
#endif
}

static gboolean
apply_oauth (const NetworkOptions *self, const HttpPart *part, GObject *http, GError **error)
{
  g_autofree char *scopes = self->scopes != NULL ? g_strjoinv (" ", self->scopes) : NULL;
  g_autofree char *secret = NULL;

  if (self->secret_file != NULL && (secret = read_token (self->secret_file, error)) == NULL)
    return FALSE;

  g_object_set (http, "issuer", self->issuer, "resource", self->resource, "scopes", scopes,
                "audience", self->audience, "scope-claim", self->scope_claim, NULL);
  if (self->introspection == NULL)
    return use_signatures (self, http, error);

  return part->use_introspection (http, self->introspection, self->client_id, secret, error);
}

gboolean
network_options_apply (const NetworkOptions *self,
                       const HttpPart *part,
                       GObject *http,
                       GError **error)
{
  g_autofree char *token = NULL;
  g_autoptr (GTlsCertificate) certificate = NULL;
  GHashTableIter iter;
  gpointer name, number;

  if (self->token_file != NULL && (token = read_token (self->token_file, error)) == NULL)
    return FALSE;

  if (self->issuer != NULL && !apply_oauth (self, part, http, error))
    return FALSE;

  if (self->tls_certificate != NULL)
    {
      certificate = g_tls_certificate_new_from_files (
          self->tls_certificate, self->tls_key ?: self->tls_certificate, error);
      if (certificate == NULL)
        {
          g_prefix_error (error, _ ("Cannot use the certificate %s: "), self->tls_certificate);
          return FALSE;
        }
    }

  g_object_set (http, "token", token, "allow-anonymous", self->no_auth, "tls-certificate",
                certificate, "allowed-hosts", self->hosts, "allowed-origins", self->origins, NULL);

  g_hash_table_iter_init (&iter, self->limits);
  while (g_hash_table_iter_next (&iter, &name, &number))
    {
      g_auto (GValue) value = G_VALUE_INIT;

      g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), *(double *) number);
      g_object_set_property (http, name, &value);
    }

  return TRUE;
}
