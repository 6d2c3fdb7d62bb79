/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-adw-approval-dialog.h"
#include "mcp-adw-attach.h"
#include "mcp-adw-form.h"
#include "mcp-adw-question-dialog.h"
#include "mcp-adw-servers-page.h"
