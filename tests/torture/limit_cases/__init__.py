# SPDX-License-Identifier: LGPL-2.1-or-later
"""The table of limits.py. A case takes a Trial and a size, and returns the refusal, if any."""
