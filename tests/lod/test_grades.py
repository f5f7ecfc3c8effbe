"""The sharing out of a budget of triangles."""

import numpy as np

from farshore.lod.grades import GONE, Culling, choose_grades, share_fairly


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


def test_a_wood_becomes_coarse_before_any_tree_goes():
    table = np.array([[20_000, 4000, 1000, 250, 0]] * 120)
    grades = choose_grades(table, sizes=8 / np.linspace(10, 250, 120), budget=120_000)
    assert grades.max() < GONE
    assert grades[0] < grades[-1]
    assert 100_000 < table[np.arange(120), grades].sum() <= 120_000


def test_what_is_never_in_view_together_does_not_share_the_budget():
    table = np.array([[900, 90, 9, 1, 0]] * 2)
    apart = Culling(groups=np.arange(2), sightings=np.eye(2, dtype=bool))
    assert choose_grades(table, np.ones(2), 1000).tolist() == [0, 1]
    assert choose_grades(table, np.ones(2), 1000, apart).tolist() == [0, 0]
