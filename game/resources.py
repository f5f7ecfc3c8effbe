"""Where the shaders, models and default settings are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# An installed package holds its data; a checkout keeps it one level up.
DATA = _PACKAGE if (_PACKAGE / "config.prc").exists() else _PACKAGE.parent
