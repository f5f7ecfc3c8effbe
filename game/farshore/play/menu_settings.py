"""The settings that the menu offers, and their choices."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from farshore.scene.settings import QUALITIES, Settings


class MenuSetting(NamedTuple):
    """One row of the menu's page of settings."""

    name: str  # the field of both `Settings` and `Preferences`
    title: str
    choices: Sequence[Any]  # in order

    def text_of(self, settings: Settings) -> str:
        """Return the present value as the menu shows it."""
        value = getattr(settings, self.name)
        if isinstance(value, bool):
            return "on" if value else "off"
        return value if isinstance(value, str) else f"{value:g}"

    def next_value(self, settings: Settings, direction: int) -> Any:
        """Return the choice after the present value for a direction of 1, or before it for -1. A switch flips."""
        value = getattr(settings, self.name)
        if isinstance(value, bool):
            return not value
        if value not in self.choices:  # config.prc and the command line allow any number.
            value = min(self.choices, key=lambda choice: abs(choice - value))
        index = self.choices.index(value) + direction
        return self.choices[min(max(index, 0), len(self.choices) - 1)]


MENU_SETTINGS = (
    MenuSetting("quality", "Quality", ("auto", *QUALITIES)),
    MenuSetting("fov", "Field of view", range(40, 121, 5)),  # degrees
    MenuSetting("mouse_sensitivity", "Mouse speed", (0.03, 0.05, 0.08, 0.12, 0.17, 0.24, 0.35, 0.5)),  # degrees a pixel
    MenuSetting("invert_mouse", "Invert mouse", (False, True)),
)
