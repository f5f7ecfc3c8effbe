"""Where the shaders, models and default settings are, and the user's own folders."""

from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]

# This folder holds config.prc, shaders/, models/ and web/. It is the package once installed, or a checkout's top.
DATA = _PACKAGE if (_PACKAGE / "config.prc").exists() else _PACKAGE.parents[1]


def cache_folder() -> Path:
    """Return the folder for the worlds that are made on first use, and create it if need be."""
    return platformdirs.user_cache_path("farshore", appauthor=False, ensure_exists=True)


def user_folder() -> Path:
    """Return the folder for the user's preferences, and create it if need be."""
    return platformdirs.user_config_path("farshore", appauthor=False, ensure_exists=True)


def pictures_folder() -> Path:
    """Return the folder for screenshots, which may not exist yet."""
    return platformdirs.user_pictures_path() / "Farshore"


def log_folder() -> Path:
    """Return the folder for logs, and create it if need be."""
    return platformdirs.user_log_path("farshore", appauthor=False, ensure_exists=True)
