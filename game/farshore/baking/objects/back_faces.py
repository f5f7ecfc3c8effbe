"""The backs of double-sided faces. They are triangles of their own, so a model is drawn and exported like any other."""

from collections.abc import Sequence

from farshore.baking.objects.shapes import MeshedShape
from farshore.geometry.appearances import Appearances
from farshore.geometry.meshes import NORMAL, FaceMesh, join_meshes
from farshore.geometry.prims import Prim


def with_back_faces(
    prims: Sequence[Prim], shapes: Sequence[MeshedShape], appearances: Sequence[Appearances], meshes: list[FaceMesh]
) -> list[MeshedShape]:
    """Return each prim's shape with a back for each of its double-sided faces. The new meshes are added to `meshes`."""
    made: dict[tuple[int, frozenset[int]], MeshedShape] = {}  # Prims of one shape share the very same record.
    result = []
    for prim, shape, by_face in zip(prims, shapes, appearances, strict=True):
        gltf_faces = (gltf_face.face for gltf_face in prim.gltf_faces)
        faces = frozenset(face for face in gltf_faces if (appearance := by_face[face]) and appearance.double_sided)
        key = id(shape), faces
        if key not in made:
            made[key] = _with_backs(shape, faces, meshes)
        result.append(made[key])
    return result


def _with_backs(shape: MeshedShape, double_sided: frozenset[int], meshes: list[FaceMesh]) -> MeshedShape:
    faces = list(shape.faces)
    triangles = list(shape.triangles)
    for number, face in enumerate(shape.faces):
        if face.face in double_sided:
            front = meshes[face.mesh_number]
            faces[number] = face._replace(mesh_number=len(meshes))
            meshes.append(join_meshes([front, _reversed(front)]))
            for grade in range(len(triangles)):
                triangles[grade] += len(front.triangles) * (face.grades >> grade & 1)
    return shape._replace(faces=faces, triangles=triangles)


def _reversed(mesh: FaceMesh) -> FaceMesh:
    vertices = mesh.vertices.copy()
    vertices[:, NORMAL] *= -1
    return FaceMesh(vertices, mesh.triangles[:, ::-1])
