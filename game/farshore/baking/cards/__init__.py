"""Any model as a cloud of cards: flat, textured rectangles with holes (Décoret and others, 2003).

`surfels` samples the model along the three axes, `clustering` shares the samples out among planes, and `sheet` draws
each plane's samples into its texture. Thousands of leaves, twigs or boards so become one card.
"""
