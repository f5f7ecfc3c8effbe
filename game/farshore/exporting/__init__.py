"""Impostors into uploads."""
