"""Materials, as they are drawn. Walls that are 8 m a side stand in rows before a blue one, and one picture has all."""

import math
from pathlib import Path

import numpy as np
import pytest

from farshore.world import catalog
from farshore.world.packing import unpack_texture
from farshore.world.records import Alpha
from farshore.world.world import World
from tests.support.archives import block, jpeg2000, new_uuid
from tests.support.files import picture
from tests.support.materials import FULLBRIGHT, gltf_material, legacy_map, legacy_material, wall, write_material_oar

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
RAMP, QUARTERS, LEFT_HALF, NO_ALPHA, MISSING = map(new_uuid, range(1, 6))
RAMP_ALPHAS = (0, 90, 170, 255)  # from left to right
QUARTER_COLOURS = np.array([[RED, GREEN], [BLUE, WHITE]])
BLANK_MATERIAL = "968cbad0-4dad-d64e-71b5-72bf13ad051a"


def enlarged(texels):
    return jpeg2000(np.kron(texels, np.ones((32, 32, 1))))


TEXTURES = {
    RAMP: enlarged([[(*RED, alpha) for alpha in RAMP_ALPHAS]]),
    QUARTERS: enlarged(QUARTER_COLOURS),
    LEFT_HALF: enlarged([[WHITE, BLACK]]),
    NO_ALPHA: enlarged([[RED]]),
}
EIGHTHS = (np.arange(4) + 0.5) / 4  # where a wall is sampled, from its top left corner


def shines_as_it_is(texture, **fields):
    """Return a glTF material that shows a texture's own colours in any light."""
    return gltf_material(base=texture, emissive=texture, emissiveFactor=[1, 1, 1], **fields)


def draw(farshore, walls, materials, hour=0, from_north=False):
    """Return (walls, 4, 4, 3) samples of up to nine walls, which are given as keywords for `wall` or as functions."""
    objects = [block((100, 100 + (-16 if from_north else 1), 50), (60, 0.1, 60), (*BLUE, 255), flags=FULLBRIGHT)]
    corners = [(number % 3 * 10 - 14, 14 - number // 3 * 10) for number in range(len(walls))]
    for (left, top), own in zip(corners, walls, strict=True):
        place = {"at": (104 + left, 100.005, 46 + top), "size": (8, 0.01, 8)}
        objects.append(own(**place) if callable(own) else wall(**place, **own))
    archive = write_material_oar("a.oar", objects, TEXTURES, materials)
    assert farshore("import", archive, "-o", "w").code == 0
    # At 90 degrees and from 16 m, the picture spans 32 m.
    at, look = ((100, 116, 50), (180, 0)) if from_north else ((100, 84, 50), (0, 0))
    colours, _ = picture(farshore, at, look, "--time", f"{hour}:00")
    colours = colours[:, ::-1] if from_north else colours
    pixels_a_metre = len(colours) / 32
    samples = []
    for left, top in corners:
        rows = ((16 - top + 8 * EIGHTHS) * pixels_a_metre).astype(int)
        cols = ((16 + left + 8 * EIGHTHS) * pixels_a_metre).astype(int)
        samples.append(colours[np.ix_(rows, cols)])
    return np.array(samples, float)


def hues(samples):
    """Return the pure colours that these are nearest to. What is as dark as a wall at night is black."""
    return (255 * (samples > 128)).tolist()


def across(*colours):
    return [[list(colour) for colour in colours]] * 4


def test_legacy_alpha_modes(farshore):
    none, blend, low_mask, high_mask, emissive = map(new_uuid, range(10, 15))
    materials = {
        none: legacy_material(0),
        blend: legacy_material(1),
        low_mask: legacy_material(2, 60),
        high_mask: legacy_material(2, 200),
        emissive: legacy_material(3),
    }

    def with_inline_material(**place):
        entry = f"<map><key>ID</key><uuid>{MISSING}</uuid><key>Material</key>{legacy_map(0)}</map>"
        attributes = f"<DynAttrs><llsd><map><key>Materials</key><array>{entry}</array></map></llsd></DynAttrs>"
        return wall(legacy=MISSING, texture=RAMP, flags=FULLBRIGHT, **place).replace("<Shape>", attributes + "<Shape>")

    walls = [{"legacy": name, "texture": RAMP, "flags": FULLBRIGHT} for name in (none, blend, low_mask, high_mask)]
    walls += [{"legacy": emissive, "texture": texture} for texture in (RAMP, NO_ALPHA)]
    walls += [with_inline_material]
    walls += [{"texture": "e97cf410-8e61-7005-ec06-629eba4cd1fb"}, {"texture": "38b86f85-2575-52a9-a531-23108d8da837"}]
    solid, blended, low, high, glowing, unlit, inline, *invisible = draw(farshore, walls, materials)

    assert hues(solid) == hues(inline) == across(RED, RED, RED, RED)
    assert hues(low) == across(BLUE, RED, RED, RED)
    assert hues(high) == across(BLUE, BLUE, BLUE, RED)
    assert [hues(samples) for samples in invisible] == [across(BLUE, BLUE, BLUE, BLUE)] * 2
    full = solid[0, 0, 0]
    night = unlit[0, 0, 0]
    shares = np.array(RAMP_ALPHAS) / 255
    assert night < 0.4 * full
    assert blended[1, :, 0] == pytest.approx(full * shares, abs=20)
    assert glowing[1, :, 0] == pytest.approx(night + (full - night) * shares, abs=20)
    assert glowing[..., 2].max() < 30


def test_gltf_alpha_modes_overrides_and_emission(farshore):
    opaque, masked, glowing, tiled = map(new_uuid, range(10, 14))
    materials = {
        opaque: shines_as_it_is(RAMP),
        masked: shines_as_it_is(RAMP, alphaMode="MASK"),
        glowing: gltf_material(base=NO_ALPHA, emissive=LEFT_HALF, emissiveFactor=[0, 1, 0]),
        tiled: gltf_material(base=NO_ALPHA, transform={"scale": [4, 4]}, emissive=QUARTERS, emissiveFactor=[1, 1, 1]),
    }
    hidden = {"tint": (0, 0, 0, 0), "repeats": (5, 5)}  # A glTF material ignores these.
    walls = [
        hidden | {"gltf": opaque},
        hidden | {"gltf": masked},
        hidden | {"gltf": masked, "override": "{'ac':r0.25}"},
        hidden | {"gltf": masked, "override": "{'bc':[r1,r1,r1,r0.6]}"},
        hidden | {"gltf": glowing},
        hidden | {"gltf": tiled},
        hidden | {"gltf": BLANK_MATERIAL, "override": "{'ec':[r0,r1,r0]}"},
        hidden | {"gltf": BLANK_MATERIAL, "override": "{'am':i1,'bc':[r1,r1,r1,r0]}"},
        {"gltf": MISSING, "texture": NO_ALPHA, "flags": FULLBRIGHT},
    ]
    assert [hues(samples) for samples in draw(farshore, walls, materials)] == [
        across(RED, RED, RED, RED),
        across(BLUE, BLUE, RED, RED),
        across(BLUE, RED, RED, RED),
        across(BLUE, BLUE, BLUE, RED),
        across(GREEN, GREEN, BLACK, BLACK),
        QUARTER_COLOURS.repeat(2, axis=0).repeat(2, axis=1).tolist(),
        across(GREEN, GREEN, GREEN, GREEN),
        across(BLUE, BLUE, BLUE, BLUE),
        across(RED, RED, RED, RED),
    ]


@pytest.mark.parametrize("only_emission", [False, True], ids=["both textures", "the emissive map alone"])
def test_texture_transforms_follow_the_gltf_specification(farshore, only_emission):
    transforms = [
        ((0, 0), (2, 1), 0),
        ((0.5, 0.25), (1, -1), 0),
        ((0, 0), (1, 1), math.pi / 2),
        ((0.25, 0.5), (2, 1), -math.pi / 2),
    ]
    walls = []
    expected = []
    for (u_offset, v_offset), (u_scale, v_scale), angle in transforms:
        stated = f"{{'o':[r{u_offset},r{v_offset}],'s':[r{u_scale},r{v_scale}],'r':r{angle}}}"
        base = "{'o':[r0.3,r0.1],'s':[r-1,r1]}" if only_emission else stated
        walls.append({"gltf": new_uuid(10), "override": f"{{'ti':[{base},!,!,{stated}]}}"})
        cos = math.cos(angle)
        sin = math.sin(angle)
        matrix = np.array([[cos, sin], [-sin, cos]]) @ np.diag([u_scale, v_scale])
        uvs = np.dstack(np.meshgrid(EIGHTHS, EIGHTHS)) @ matrix.T + (u_offset, v_offset)
        cols, rows = (uvs % 1 * 2).astype(int).transpose(2, 0, 1)
        expected.append(QUARTER_COLOURS[rows, cols].tolist())
    drawn = draw(farshore, walls, {new_uuid(10): shines_as_it_is(QUARTERS, colour=[0, 0, 0, 1])})
    assert [hues(samples) for samples in drawn] == expected


def test_a_base_colour_is_linear(farshore):
    materials = {new_uuid(10): gltf_material(colour=[0.2159, 0.0513, 1, 1])}
    gltf, tinted = draw(farshore, [{"gltf": new_uuid(10)}, {"tint": (128, 64, 255, 255)}], materials, hour=12)
    assert gltf.mean(axis=(0, 1)) == pytest.approx(tinted.mean(axis=(0, 1)), abs=3)


def test_only_a_double_sided_face_shows_from_behind(farshore):
    face = {"gltf": new_uuid(10), "tint": (0, 0, 0, 0)}
    walls = [face, face | {"override": "{'ds':true}"}]
    single, double = draw(farshore, walls, {new_uuid(10): shines_as_it_is(NO_ALPHA)}, from_north=True)
    assert (hues(single), hues(double)) == (across(BLUE, BLUE, BLUE, BLUE), across(RED, RED, RED, RED))


def baked_texture(farshore, pixels, materials, **material):
    archive = write_material_oar("a.oar", [wall(texture=RAMP, **material)], {RAMP: jpeg2000(pixels)}, materials)
    assert farshore("import", archive, "-o", "w").code == 0
    with World(Path("w")) as world:
        (texture,) = catalog.meshed_objects_at(world, (0, 0)).textures
        return texture, unpack_texture(world.derived.get(texture.asset))


def test_a_mask_is_cut_before_it_is_shrunk(farshore):
    pixels = np.full((8, 1024, 4), 60)
    pixels[:, ::4, 3] = 110  # A quarter passes, though the mean of any two neighbours does not.
    texture, baked = baked_texture(farshore, pixels, {new_uuid(10): legacy_material(2, 100)}, legacy=new_uuid(10))
    assert (texture.alpha, texture.side) == (Alpha.CUTOUT, 512)
    assert baked[..., 3].mean() / 255 == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(
    ("alphas", "kind"),
    [([0, 0, 0, 120, 230, 120, 0, 0] * 8, Alpha.CUTOUT), (np.linspace(0, 255, 64), Alpha.BLENDED)],
    ids=["blades of grass", "a soft shadow"],
)
def test_with_no_material_sharp_edges_make_a_cutout(farshore, alphas, kind):
    pixels = np.full((64, 64, 4), 90)
    pixels[..., 3] = alphas
    assert baked_texture(farshore, pixels, {})[0].alpha == kind


@pytest.mark.parametrize(
    ("named", "colour"),
    [(new_uuid(10), GREEN), (new_uuid(11), RED), (MISSING, RED), (QUARTERS, BLUE)],
    ids=["a material", "one without its texture", "a missing one", "a texture"],
)
def test_the_ground_shows_its_material(farshore, named, colour):
    ground = "".join(f"<Texture{n}>{NO_ALPHA}</Texture{n}><PBR{n}>{named}</PBR{n}>" for n in range(1, 5))
    materials = {
        new_uuid(10): gltf_material(base=LEFT_HALF, colour=[0, 1, 0, 1]),
        new_uuid(11): gltf_material(base=MISSING),
    }
    textures = TEXTURES | {QUARTERS: enlarged([[BLUE]])}
    assert farshore("import", write_material_oar("a.oar", [], textures, materials, ground=ground), "-o", "w").code == 0
    colours, _ = picture(farshore, (128, 128, 50), (0, -90))
    mean = colours.mean(axis=(0, 1))
    assert tuple(255 * (mean > 0.6 * mean.max())) == colour
