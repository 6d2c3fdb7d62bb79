/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-query.h"

G_BEGIN_DECLS

/* What ripgrep finds in a folder: the paths that a query matches, or the files that may have lines
 * for it. It knows nothing of the policy, so none of this is for a caller's eyes as it is. */
typedef struct
{
  GTree *paths;       /* relative ones as keys, in the order of a walk */
  guint n_unsearched; /* binary or unreadable */
  gboolean incomplete;
  gboolean has_ignore_rules;
} FilesCandidates;

void files_candidates_init (FilesCandidates *self);
void files_candidates_clear (FilesCandidates *self);
void files_candidates_add (FilesCandidates *self, const char *path);

/* This blocks. After @timeout, it settles for what it has. */
gboolean files_candidates_find (FilesCandidates *self,
                                const char *ripgrep,
                                const FilesQuery *query,
                                const char *folder,
                                double timeout,
                                GCancellable *cancellable,
                                GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FilesCandidates, files_candidates_clear)

G_END_DECLS
