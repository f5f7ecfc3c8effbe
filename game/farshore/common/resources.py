"""Where the shaders, models and default settings are, and the user's own folders."""

from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]

# An installed package holds its data; a checkout keeps it at its top.
DATA = _PACKAGE if (_PACKAGE / "config.prc").exists() else _PACKAGE.parents[1]


def cache_folder() -> Path:
    return platformdirs.user_cache_path("farshore", appauthor=False, ensure_exists=True)


def user_folder() -> Path:
    """For preferences."""
    return platformdirs.user_config_path("farshore", appauthor=False, ensure_exists=True)


def pictures_folder() -> Path:
    return platformdirs.user_pictures_path() / "Farshore"


def log_folder() -> Path:
    return platformdirs.user_log_path("farshore", appauthor=False, ensure_exists=True)
