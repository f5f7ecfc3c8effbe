"""Every variant of every shader, through Khronos's own compiler, which is stricter than Mesa's."""

import re
import shutil
import subprocess
from itertools import combinations

import pytest

from game.resources import DATA
from game.scene.shading import header

FOLDER = DATA / "shaders"
SURFACES = [
    ("detail", "layers", "lamps", "water", "shadows"),
    ("built", "water", "submerged", "fades"),
    ("object", "cutout", "lamps", "water", "shadows", "fades"),
]
FEATURES = {
    "shaded.frag": [
        own[:1] + some for own in SURFACES for count in (0, len(own) - 1) for some in combinations(own[1:], count)
    ],
    "debug.frag": SURFACES,
    "caster.frag": [("object", "cutout", "unlit")],
    "survey.frag": [
        ("object", "lamps", "unlit", f"fact_{fact}") for fact in ("run", "colour", "emission", "shape", "wall")
    ],
    "sky.frag": [(), ("night", "submerged")],
}
STAGES = sorted(path.stem for path in FOLDER.glob("*.*.glsl"))


def expanded(name):
    return re.sub(r'#pragma include "(.*)"', lambda match: expanded(match[1]), (FOLDER / name).read_text("utf-8"))


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="glslang is not installed")
@pytest.mark.parametrize("stage", STAGES)
def test_it_is_valid_glsl_330(stage):
    for features in FEATURES.get(stage, [()]):
        text = header(stage[-4:], features) + expanded(f"{stage}.glsl")
        done = subprocess.run(
            ["glslangValidator", "--stdin", "-S", stage[-4:]], input=text.encode(), capture_output=True
        )
        assert done.returncode == 0, done.stdout.decode()


def test_no_smoothstep_has_reversed_edges():
    """Mesa gives what one would hope for, but the result is undefined."""
    text = "".join(path.read_text("utf-8") for path in FOLDER.iterdir())
    edges = re.findall(r"smoothstep\((-?[\d.]+), (-?[\d.]+),", text)
    assert edges
    assert [pair for pair in edges if float(pair[0]) >= float(pair[1])] == []


@pytest.mark.parametrize("stage", STAGES)
def test_centroid_is_followed_by_the_direction_of_its_block(stage):
    """GLSL asks for this before 4.20. Apple's compiler insists, while Mesa's and glslang do not."""
    text = re.sub(r"//.*", "", header(stage[-4:]) + expanded(f"{stage}.glsl"))
    direction = re.search(r"#define IN_OR_OUT (\w+)", text)[1]
    text = text.replace("IN_OR_OUT", direction)
    for block_direction, members in re.findall(r"\b(in|out) \w+ \{(.*?)\}", text, re.DOTALL):
        assert set(re.findall(r"\bcentroid (\w+)", members)) <= {block_direction}
    assert set(re.findall(r"\bcentroid (\w+)", text)) <= {"in", "out"}
