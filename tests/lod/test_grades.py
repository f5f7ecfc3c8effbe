"""The sharing out of a budget of triangles."""

import numpy as np

from farshore.lod.grades import GONE, choose_grades, share_fairly


def test_a_modest_need_is_met_beside_thousands_of_greedy_ones():
    needs = np.tile([12, 1_000_000], 2000)
    shares = share_fairly(needs, np.ones(4000), 60_000)
    assert (shares[::2] == 12).all()
    assert 40_000 < shares.sum() <= 60_000


def test_an_endless_budget_keeps_even_a_speck_at_its_finest():
    table = np.array([[900, 90, 9, 1, 0]] * 2)
    sizes = np.array([1.0, 1e-6])
    assert choose_grades(table, sizes, 1e9).tolist() == [0, GONE]
    assert choose_grades(table, sizes, np.inf).tolist() == [0, 0]
