/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/wire/mcp-tls-private.h"

#include <gnutls/gnutls.h>

/* What GIO allows too. */
#define VERSIONS "-VERS-TLS1.1:-VERS-TLS1.0:%SERVER_PRECEDENCE"
#define CREDENTIALS_KEY "mcp-tls-credentials"

struct _McpTls
{
  gnutls_session_t session;
  GTlsCertificate *certificate; /* owns the credentials */
};

static gboolean
check (gssize code, GError **error)
{
  if (code == GNUTLS_E_AGAIN || code == GNUTLS_E_INTERRUPTED)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, gnutls_strerror ((int) code));
  else if (code < 0)
    g_set_error_literal (error, G_TLS_ERROR, G_TLS_ERROR_MISC, gnutls_strerror ((int) code));

  return code >= 0;
}

static int
add_key_pair (gnutls_certificate_credentials_t credentials, GTlsCertificate *certificate)
{
  g_autoptr (GString) chain = g_string_new (NULL);
  g_autofree char *uri = NULL;
  g_autofree char *key_uri = NULL;
  g_autofree char *key = NULL;

  g_object_get (certificate, "pkcs11-uri", &uri, "private-key-pkcs11-uri", &key_uri, NULL);
  if (uri != NULL)
    return gnutls_certificate_set_x509_key_file (credentials, uri, key_uri ?: uri,
                                                 GNUTLS_X509_FMT_PEM);

  g_object_get (certificate, "private-key-pem", &key, NULL);
  if (key == NULL)
    return GNUTLS_E_INSUFFICIENT_CREDENTIALS;

  for (GTlsCertificate *link = certificate; link != NULL;
       link = g_tls_certificate_get_issuer (link))
    {
      g_autofree char *pem = NULL;

      g_object_get (link, "certificate-pem", &pem, NULL);
      g_string_append (chain, pem);
    }

  return gnutls_certificate_set_x509_key_mem (
      credentials, &(gnutls_datum_t){ (guchar *) chain->str, chain->len },
      &(gnutls_datum_t){ (guchar *) key, strlen (key) }, GNUTLS_X509_FMT_PEM);
}

/* Reading a key is costly, so the outcome stays with the certificate. */
static gnutls_certificate_credentials_t
get_credentials (GTlsCertificate *certificate, GError **error)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gnutls_certificate_credentials_t credentials =
      g_object_get_data (G_OBJECT (certificate), CREDENTIALS_KEY);

  if (credentials != NULL)
    return credentials;
  if (!check (gnutls_certificate_allocate_credentials (&credentials), error))
    return NULL;
  if (!check (add_key_pair (credentials, certificate), error))
    {
      gnutls_certificate_free_credentials (credentials);
      return NULL;
    }

  g_object_set_data_full (G_OBJECT (certificate), CREDENTIALS_KEY, credentials,
                          (GDestroyNotify) gnutls_certificate_free_credentials);
  return credentials;
}

McpTls *
mcp_tls_new (int fd, GTlsCertificate *certificate, GError **error)
{
  gnutls_certificate_credentials_t credentials = get_credentials (certificate, error);
  gnutls_session_t session;
  McpTls *self;

  if (credentials == NULL ||
      !check (gnutls_init (&session, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL), error))
    return NULL;

  if (!check (gnutls_set_default_priority_append (session, VERSIONS, NULL, 0), error) ||
      !check (gnutls_credentials_set (session, GNUTLS_CRD_CERTIFICATE, credentials), error))
    {
      gnutls_deinit (session);
      return NULL;
    }

  gnutls_transport_set_int (session, fd);
  /* The connection has a deadline of its own. */
  gnutls_handshake_set_timeout (session, 0);

  self = g_new (McpTls, 1);
  *self = (McpTls){ session, g_object_ref (certificate) };
  return self;
}

void
mcp_tls_free (McpTls *self)
{
  gnutls_deinit (self->session);
  g_object_unref (self->certificate);
  g_free (self);
}

gboolean
mcp_tls_handshake (McpTls *self, GError **error)
{
  int code = gnutls_handshake (self->session);

  if (code < 0 && gnutls_error_is_fatal (code))
    gnutls_alert_send_appropriate (self->session, code);

  return check (code, error);
}

gssize
mcp_tls_read (McpTls *self, char *data, gsize size, GError **error)
{
  gssize count = gnutls_record_recv (self->session, data, size);

  return check (count, error) ? count : -1;
}

gssize
mcp_tls_write (McpTls *self, const char *data, gsize length, GError **error)
{
  gssize count = gnutls_record_send (self->session, data, length);

  return check (count, error) ? count : -1;
}

gboolean
mcp_tls_wants_to_write (McpTls *self)
{
  return gnutls_record_get_direction (self->session) == 1;
}

void
mcp_tls_end_output (McpTls *self)
{
  gnutls_bye (self->session, GNUTLS_SHUT_WR);
}
