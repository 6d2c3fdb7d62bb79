# SPDX-License-Identifier: LGPL-2.1-or-later
"""The size of Calculator's outline and the time for it, in a headless GNOME Shell."""

import statistics
import tempfile
import time
from pathlib import Path

from mcp_wire import serve, text_of
from shell import SERVER, gnome_shell, leave_the_network

APPLICATION = "org.gnome.Calculator"
MANIFEST = {"module": "desktop", "settings": {"allow": ["ui"], "ui_applications": [APPLICATION]}}

leave_the_network()
with (
    tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    gnome_shell(Path(folder)) as shell,
    serve(SERVER, Path(folder), {"desktop": MANIFEST}, env=shell.env) as client,
):
    shell.start("gnome-calculator")
    client.call("ui_wait", application=APPLICATION, text="÷")
    times = []
    for _ in range(51):
        begun = time.monotonic()
        outline = text_of(client.call("ui_snapshot", application=APPLICATION))
        times.append(time.monotonic() - begun)
        assert "÷" in outline, outline

    size, median = len(outline.encode()), statistics.median(times) * 1000
    print(f"\nA `ui_snapshot` of Calculator has {size} bytes and takes {median:.0f} ms.")
