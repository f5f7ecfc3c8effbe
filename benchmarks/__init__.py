"""The measurements in docs/performance.md. Run each from the top of the checkout, as `python -m benchmarks.NAME`.

`contenders`, `forced_levels`, `processes` and `tables` are not benchmarks, but what several of them share.
"""
