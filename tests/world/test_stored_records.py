import msgspec
import numpy as np
import pytest
import zstandard

from farshore.common.errors import FarshoreError
from farshore.geometry.model_editing import model_of
from farshore.geometry.prims import Light, Prim, PrimShape, Sculpt
from farshore.world.models import pack_model, unpack_model
from farshore.world.packing import pack, pack_records
from farshore.world.stored_prims import pack_prims, unpack_prims

LAMP = Prim(
    position=(1, 2, 3),
    scale=(4, 5, 6),
    faces=b"faces",
    shape=PrimShape(*range(18)),
    sculpt=Sculpt("uuid", 5),
    light=Light((1, 0.5, 0), 9),
    phantom=True,
)


def decoded(content):
    return msgspec.msgpack.decode(zstandard.decompress(content))


def test_prims_are_stored_by_name_at_every_depth():
    (stored,) = decoded(pack_prims([LAMP]))["prims"]
    assert (stored["shape"]["path_skew"], stored["sculpt"]["type"], stored["light"]["radius"]) == (16, 5, 9)
    assert unpack_prims(pack_prims([LAMP])) == [LAMP]


def test_prims_of_format_1_are_read_by_position():
    row = [
        (1, 2, 3),
        (4, 5, 6),
        (0, 0, 0, 1),
        b"faces",
        list(range(18)),
        ["uuid", 5],
        None,
        [(1, 0.5, 0), 9],
        True,
        False,
    ]
    assert unpack_prims(pack_records([row])) == [LAMP]


def test_a_model_is_stored_by_name_and_format_1_is_read_by_position():
    model = model_of(np.eye(3), np.eye(3), np.eye(3)[:, :2], np.array([[0, 1, 2]]))
    assert list(decoded(pack_model(model))) == list(model._fields)
    for content in (pack_model(model), pack([array.T for array in model])):
        assert all(map(np.array_equal, unpack_model(content), model))


@pytest.mark.parametrize("content", [pack([np.zeros(3)]), pack_records({"positions": ["<f4", [0], b""]})])
def test_a_model_that_lacks_arrays_is_refused(content):
    with pytest.raises(FarshoreError, match="did not write"):
        unpack_model(content)
