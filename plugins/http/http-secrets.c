/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-secrets.h"

#include <mcp-glib.h>

/* Anything shorter would turn up in replies by chance. */
#define SHORTEST_SECRET 6
#define LONGEST_WORD 15

struct _HttpSecrets
{
  GPtrArray *texts; /* longest first, so that no secret hides a part of another */
};

HttpSecrets *
http_secrets_new (void)
{
  HttpSecrets *self = g_new0 (HttpSecrets, 1);

  self->texts = g_ptr_array_new_with_free_func (g_free);
  return self;
}

HttpSecrets *
http_secrets_copy (const HttpSecrets *self)
{
  HttpSecrets *copy = http_secrets_new ();

  for (guint i = 0; i < self->texts->len; i++)
    g_ptr_array_add (copy->texts, g_strdup (g_ptr_array_index (self->texts, i)));

  return copy;
}

void
http_secrets_free (HttpSecrets *self)
{
  g_ptr_array_unref (self->texts);
  g_free (self);
}

static void
add_text (HttpSecrets *self, const char *text)
{
  guint i = 0;

  if (g_ptr_array_find_with_equal_func (self->texts, text, g_str_equal, NULL))
    return;

  while (i < self->texts->len && strlen (g_ptr_array_index (self->texts, i)) > strlen (text))
    i++;
  g_ptr_array_insert (self->texts, i, g_strdup (text));
}

static void
add_spellings (HttpSecrets *self, const char *secret)
{
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), secret);
  g_autofree char *quoted = mcp_json_to_string (node, FALSE);
  g_autoptr (GString) in_json = g_string_new_len (quoted + 1, strlen (quoted) - 2);
  g_autofree char *in_url = g_uri_escape_string (secret, NULL, FALSE);

  if (strlen (secret) < SHORTEST_SECRET)
    return;

  add_text (self, secret);
  add_text (self, in_url);
  add_text (self, in_json->str);
  g_string_replace (in_json, "/", "\\/", 0);
  add_text (self, in_json->str);
}

static gboolean
matches_any (const char *name, const char *const *patterns)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  for (; *patterns != NULL; patterns++)
    if (g_pattern_match_simple (*patterns, lower))
      return TRUE;

  return FALSE;
}

void
http_secrets_add (HttpSecrets *self, const char *name, const char *value)
{
  static const char *const public[] = { "accept*",    "content-*", "host",
                                        "user-agent", "*version",  NULL };
  g_autofree char *lower = g_ascii_strdown (name, -1);

  if (matches_any (name, public))
    return;

  add_spellings (self, value);

  /* A server may quote the credentials without their scheme, or one cookie without its name. */
  if (g_str_equal (lower, "cookie"))
    {
      g_auto (GStrv) cookies = g_strsplit (value, ";", -1);

      for (char **cookie = cookies; *cookie != NULL; cookie++)
        if (strchr (*cookie, '=') != NULL)
          add_spellings (self, strchr (*cookie, '=') + 1);
    }
  else if (strstr (lower, "auth") != NULL && strchr (value, ' ') != NULL)
    add_spellings (self, strchr (value, ' ') + 1);
}

/* One short word, number or date. */
static gboolean
is_plain (const char *value)
{
  return strlen (value) <= LONGEST_WORD && (value[strspn (value, G_CSET_a_2_z "-_")] == '\0' ||
                                            value[strspn (value, G_CSET_DIGITS "-.")] == '\0');
}

void
http_secrets_add_setting (HttpSecrets *self, const char *name, const char *value)
{
  static const char *const credentials[] = { "*auth*", "*key*",    "*token*", "*secret*", "*pass*",
                                             "*pw*",   "*cookie*", "*sess*",  "*sig*",    "*cred*",
                                             "*code*", "*pin",     "*otp",    "*app*",    NULL };

  if (!is_plain (value) || matches_any (name, credentials))
    http_secrets_add (self, name, value);
}

/* g_string_replace() takes quadratic time. */
static gboolean
redact_one (GString *text, const char *secret)
{
  g_auto (GStrv) parts = NULL;
  g_autofree char *joined = NULL;

  if (strstr (text->str, secret) == NULL)
    return FALSE;

  parts = g_strsplit (text->str, secret, -1);
  joined = g_strjoinv ("[redacted]", parts);
  g_string_assign (text, joined);
  return TRUE;
}

gboolean
http_secrets_redact (const HttpSecrets *self, GString *text)
{
  gboolean found = FALSE;

  for (guint i = 0; i < self->texts->len; i++)
    found |= redact_one (text, g_ptr_array_index (self->texts, i));

  return found;
}
