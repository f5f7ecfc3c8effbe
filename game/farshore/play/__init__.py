"""The application: input, movement and the HUD."""
