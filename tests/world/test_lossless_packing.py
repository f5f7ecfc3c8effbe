"""Arrays come out of an asset as they went in."""

from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from farshore.world.packing import pack, unpack


@given(arrays(st.sampled_from(["f4", "u1", "u2", "i4", "?"]), array_shapes(max_dims=3, min_side=0)))
def test_packing_is_lossless(array):
    (restored,) = unpack(pack([array]))
    assert (restored.dtype, restored.shape, restored.tobytes()) == (array.dtype, array.shape, array.tobytes())
