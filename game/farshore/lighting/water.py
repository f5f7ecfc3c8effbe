"""The colours of water, which the viewer's shaders and a published site share. They were chosen by eye."""

ABSORPTION = (0.30, 0.085, 0.065)  # for each metre that light travels in it; red goes first
DEEP_WATER = (0.006, 0.040, 0.075)  # linear
