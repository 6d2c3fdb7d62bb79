/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "inspector-result.h"

#include <glib/gi18n.h>

#define MAX_PICTURE_HEIGHT 360
/* Text layout takes seconds for a longer line. */
#define MAX_CHARACTERS 200000

GtkWidget *
inspector_text_new (const char *text, const char *style_class)
{
  glong length = g_utf8_strlen (text, -1);
  g_autofree char *shown = g_utf8_substring (text, 0, MIN (length, MAX_CHARACTERS));
  g_autofree char *cut =
      length > MAX_CHARACTERS
          ? g_strdup_printf (_ ("%s\n\n(Only the first %d characters are shown.)"), shown,
                             MAX_CHARACTERS)
          : NULL;
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", cut ?: shown, "selectable", TRUE, "wrap", TRUE,
                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "yalign", 0.0, "margin-start",
                    12, "margin-end", 12, "margin-top", 12, "margin-bottom", 12, NULL);
  GtkWidget *card = g_object_new (ADW_TYPE_BIN, "child", label, NULL);

  gtk_widget_add_css_class (card, "card");
  if (style_class != NULL)
    gtk_widget_add_css_class (label, style_class);
  return card;
}

/* JSON is indented. */
static GtkWidget *
create_text (const char *text, gboolean is_error)
{
  g_autoptr (JsonNode) json = strchr ("{[", *text) != NULL
                                  ? mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, NULL)
                                  : NULL;
  g_autofree char *indented = json != NULL ? mcp_json_to_string (json, TRUE) : NULL;

  return inspector_text_new (indented ?: text, is_error       ? "error"
                                               : json != NULL ? "monospace"
                                                              : NULL);
}

static GtkWidget *
create_picture (GBytes *data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkTexture) texture = gdk_texture_new_from_bytes (data, &error);
  GtkWidget *picture;

  if (texture == NULL)
    return inspector_text_new (error->message, "error");

  picture = g_object_new (GTK_TYPE_PICTURE, "paintable", texture, "alternative-text",
                          _ ("An image from the server"), "height-request",
                          MIN (gdk_texture_get_height (texture), MAX_PICTURE_HEIGHT), NULL);

  /* By itself a picture asks for the height that it would have at full width. */
  return g_object_new (ADW_TYPE_CLAMP, "child", picture, "maximum-size",
                       gdk_texture_get_width (texture), "tightening-threshold",
                       gdk_texture_get_width (texture), NULL);
}

static GtkWidget *
create_content (McpContent *content, gboolean is_error)
{
  const char *type = mcp_content_get_mime_type (content) ?: "application/octet-stream";
  g_autoptr (GBytes) data = NULL;
  g_autofree char *size = NULL;
  g_autofree char *summary = NULL;

  if (mcp_content_get_text (content) != NULL)
    return create_text (mcp_content_get_text (content), is_error);

  data = mcp_content_dup_data (content);
  if (data == NULL)
    return inspector_text_new (mcp_content_get_uri (content) ?: type, "monospace");
  if (g_str_has_prefix (type, "image/"))
    return create_picture (data);

  size = g_format_size (g_bytes_get_size (data));
  summary = g_strdup_printf ("%s, %s", type, size);
  return inspector_text_new (summary, "dim-label");
}

void
inspector_result_show (McpResult *result, GtkBox *box)
{
  GPtrArray *contents = mcp_result_get_contents (result);
  g_autofree char *structured = mcp_result_dup_structured_text (result);
  g_autofree char *text = mcp_result_dup_text (result);

  for (guint i = 0; i < contents->len; i++)
    gtk_box_append (box, create_content (contents->pdata[i], mcp_result_get_is_error (result)));

  if (structured != NULL && !g_str_equal (structured, text))
    gtk_box_append (box, create_text (structured, FALSE));
  else if (contents->len == 0)
    gtk_box_append (box, inspector_text_new (_ ("The result is empty"), "dim-label"));
}
