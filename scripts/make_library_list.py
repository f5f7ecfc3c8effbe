"""Renews the integrity hashes in web/library.json, from the packages that `scripts/test` has fetched.

To move to other versions, change them in that file and in scripts/test, run the tests once, and then run this.
"""

import base64
import hashlib
import json
import posixpath
import re
import sys
from pathlib import Path

LIST = Path(__file__).parents[1] / "web" / "library.json"
PACKAGES = Path(sys.prefix, "npm")
IMPORT = re.compile(r"""^(?:import|export|\}) .*from ["'](.+)["'];?$""", re.MULTILINE)


def resolved(name, importer, imports):
    """Return the path of the module that another one means by a name."""
    if name.startswith("."):
        return posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    prefix = max((prefix for prefix in imports if name.startswith(prefix)), key=len)
    return imports[prefix] + name.removeprefix(prefix)


def main():
    imports = json.loads(LIST.read_text())["imports"]
    paths = [path for path in imports.values() if not path.endswith("/")]
    integrity = {}
    for path in paths:  # It grows meanwhile.
        content = (PACKAGES / path).read_bytes()
        integrity[path] = "sha384-" + base64.b64encode(hashlib.sha384(content).digest()).decode()
        paths += {resolved(name, path, imports) for name in IMPORT.findall(content.decode())}.difference(paths)
    LIST.write_text(json.dumps({"imports": imports, "integrity": dict(sorted(integrity.items()))}, indent=2) + "\n")


if __name__ == "__main__":
    main()
