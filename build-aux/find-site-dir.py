# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the directory under a prefix in which this Python looks for packages.

Meson's own choice under /usr/local is not on Debian's sys.path.
"""

import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1])
searched = [*site.getsitepackages(), site.getusersitepackages()]
usual = sysconfig.get_path("purelib", "posix_prefix", {"base": str(prefix)})

print(next((path for path in searched if Path(path).is_relative_to(prefix / "lib")), usual))
