"""The chat of scripts/survey.lsl."""

import numpy as np

from farshore.formats.heights.survey import read_surveys


def test_a_varregions_columns_may_go_on_over_several_lines():
    head = '{"grid":"g","name":"Big","region_coords":[256,512],"size":[512,512],"scale":256,"offset":0,"elevs":['
    lines = [head, '"0001', '02",', '"0304', '05",', '"060708', '"]}']
    (survey,) = read_surveys("".join(f"[12:00] Object: farshore|{line}\r\n" for line in lines))
    assert (survey.cell, survey.cells) == ((1, 2), (2, 2))
    assert np.array_equal(survey.heights, np.arange(9).reshape(3, 3).T)
