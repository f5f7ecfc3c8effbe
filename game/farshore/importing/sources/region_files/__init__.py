"""Archives, terrain files and layouts. They are one kind of source, because a layout places the other two.

`kind` is the entry. `matching` finds which files hold which region, and `choosing` takes the best of each.
"""
