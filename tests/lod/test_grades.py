"""The sharing out of a budget of triangles."""

import numpy as np

from farshore.lod.grades import share_fairly


def test_a_modest_need_is_met_beside_thousands_of_greedy_ones():
    needs = np.tile([12, 1_000_000], 2000)
    shares = share_fairly(needs, np.ones(4000), 60_000)
    assert (shares[::2] == 12).all()
    assert 40_000 < shares.sum() <= 60_000
