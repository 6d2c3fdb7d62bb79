/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the tests share. Add test_common_dep beside mcp_glib_dep, mcp_glib_private_dep or
 * mcp_glib_static_dep, and include this header.
 *
 * Nothing here returns an error: a helper that cannot do its job fails the test. Every wait
 * iterates the thread-default main context, and fails the test after MCP_TEST_HUNG_SECONDS. */

#pragma once

#include "mcp-test-files.h"
#include "mcp-test-json.h"
#include "mcp-test-nginx.h"
#include "mcp-test-peer.h"
#include "mcp-test-postgres.h"
#include "mcp-test-process.h"
#include "mcp-test-schema.h"
#include "mcp-test-upstream.h"
#include "mcp-test-wait.h"
