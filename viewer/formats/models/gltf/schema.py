"""The parts of a glTF document that matter here. Decoding checks their types and skips the rest."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, field

Index: TypeAlias = Annotated[int, Meta(ge=0, le=2**53)]
Vector: TypeAlias = tuple[float, float, float]
Quad: TypeAlias = tuple[float, float, float, float]
Item = TypeVar("Item")


def item(items: Sequence[Item], index: int, kind: str) -> Item:
    if index >= len(items):
        raise ValueError(f"it refers to {kind} {index}, but has only {len(items)}")
    return items[index]


class GltfRecord(msgspec.Struct, rename="camel", gc=False):
    pass


class Buffer(GltfRecord):
    byte_length: Index = 0
    uri: str | None = None


class Meshopt(GltfRecord):
    buffer: Index
    byte_length: Index
    byte_stride: Index
    count: Index
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(GltfRecord):
    meshopt: Meshopt | None = field(default=None, name="EXT_meshopt_compression")
    ratified_meshopt: Meshopt | None = field(default=None, name="KHR_meshopt_compression")


class BufferView(GltfRecord):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0
    extensions: ViewExtensions | None = None


class SparseArray(GltfRecord):
    buffer_view: Index
    byte_offset: Index = 0
    component_type: Literal[5121, 5123, 5125] = 5125


class Sparse(GltfRecord):
    count: Index
    indices: SparseArray
    values: SparseArray


class Accessor(GltfRecord):
    component_type: int
    count: Index
    type: str
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(GltfRecord):
    buffer_view: Index
    attributes: dict[str, Index]


class PrimitiveExtensions(GltfRecord):
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")


class Primitive(GltfRecord):
    attributes: dict[str, Index] = {}
    indices: Index | None = None
    material: Annotated[int, Meta(ge=-1)] | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extensions: PrimitiveExtensions | None = None


class GltfMesh(GltfRecord):
    name: str | None = None
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[float, ...] = ()
    extras: msgspec.Raw = msgspec.Raw()


class MeshExtras(GltfRecord):
    target_names: tuple[str | None, ...] = ()


class Instancing(GltfRecord):
    attributes: dict[str, Index] = {}


class Visibility(GltfRecord):
    visible: bool = True


class NodeExtensions(GltfRecord):
    instancing: Instancing | None = field(default=None, name="EXT_mesh_gpu_instancing")
    visibility: Visibility | None = field(default=None, name="KHR_node_visibility")


class GltfNode(GltfRecord):
    name: str | None = None
    children: tuple[Index, ...] = ()
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    matrix: Annotated[tuple[float, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Quad = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)
    weights: tuple[float, ...] = ()
    extensions: NodeExtensions | None = None


class Skin(GltfRecord):
    joints: tuple[Index, ...]
    inverse_bind_matrices: Index | None = None


class JsonPointer(GltfRecord):
    pointer: str


class TargetExtensions(GltfRecord):
    pointer: JsonPointer | None = field(default=None, name="KHR_animation_pointer")


class ChannelTarget(GltfRecord):
    path: str
    node: Index | None = None
    extensions: TargetExtensions | None = None


class Channel(GltfRecord):
    sampler: Index
    target: ChannelTarget


class KeySampler(GltfRecord):
    input: Index
    output: Index
    interpolation: str = "LINEAR"


class GltfAnimation(GltfRecord):
    name: str | None = None
    channels: tuple[Channel, ...] = ()
    samplers: tuple[KeySampler, ...] = ()


class Lens(GltfRecord):
    yfov: float = 0.0
    ymag: float = 0.0


class GltfCamera(GltfRecord):
    name: str | None = None
    perspective: Lens | None = None
    orthographic: Lens | None = None


class GltfScene(GltfRecord):
    name: str | None = None
    nodes: tuple[Index, ...] = ()


class Asset(GltfRecord):
    version: str | float = "2.0"
    min_version: str = "2.0"


class GltfHeader(GltfRecord):
    """What decides whether the rest can be read."""

    asset: Asset
    extensions_required: tuple[str, ...] = ()


class RelativeToCenter(GltfRecord):
    center: Vector = (0.0, 0.0, 0.0)


class DocumentExtensions(GltfRecord):
    rtc: RelativeToCenter | None = field(default=None, name="CESIUM_RTC")


class Gltf(GltfHeader):
    extensions: DocumentExtensions | None = None
    extensions_used: tuple[str, ...] | None = None
    scene: Index | None = None
    scenes: tuple[GltfScene, ...] = ()
    nodes: tuple[GltfNode, ...] = ()
    meshes: tuple[GltfMesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    cameras: tuple[GltfCamera, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    # These are decoded where they are used, so that a fault in them leaves the geometry readable.
    animations: tuple[msgspec.Raw, ...] = ()
    materials: tuple[msgspec.Raw, ...] = ()
    textures: tuple[msgspec.Raw, ...] = ()
    samplers: tuple[msgspec.Raw, ...] = ()
    images: tuple[msgspec.Raw, ...] = ()
