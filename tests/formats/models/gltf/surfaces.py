"""Writes a glTF square with maps, for the tests of materials and texels."""

import numpy as np

from tests.formats.models.gltf.building import Gltf
from tests.formats.models.placed import png

CORNERS = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
UPRIGHT = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], float)
"""UVs that show an image as it is, from +z."""
CLAMP, MIRROR, REPEAT = 33071, 33648, 10497


class Square(Gltf):
    def image(self, pixels, name=None, wrap=(REPEAT, REPEAT), **use):
        """Adds a pixelated texture, and gives the record by which a material uses it."""
        source = self.add("images", bufferView=self.view(png(pixels)), **{"name": name} if name else {})
        sampler = self.add("samplers", magFilter=9728, wrapS=wrap[0], wrapT=wrap[1])
        return {"index": self.add("textures", source=source, sampler=sampler), **use}

    def square(self, material, uvs=(UPRIGHT,), normals=None, tangents=None, **node):
        attributes = {f"TEXCOORD_{number}": self.accessor(each) for number, each in enumerate(uvs)}
        for name, value in (("NORMAL", normals), ("TANGENT", tangents)):
            if value is not None:
                attributes[name] = self.accessor([value] * 4)
        number = self.add("materials", **material)
        self.node(self.primitive(CORNERS, [0, 1, 2, 0, 2, 3], attributes, material=number), **node)
        return self


def noise(seed, width=4, height=3):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)


def transform(**values):
    return {"extensions": {"KHR_texture_transform": values}}


def with_every_map():
    """Each map has its own image, UV set, transform and sampler. Returns the file, and the images by map."""
    gltf = Square()
    images = {name: noise(n, 4 + n, 3 + n) for n, name in enumerate(["base", "orm", "normal", "ao", "glow"])}
    material = {
        "pbrMetallicRoughness": {
            "baseColorTexture": gltf.image(images["base"], "base", texCoord=1),
            "metallicRoughnessTexture": gltf.image(
                images["orm"], "orm", (MIRROR, CLAMP), **transform(scale=[2, 1.5], offset=[-0.4, -0.2])
            ),
        },
        "normalTexture": gltf.image(images["normal"], "normal", texCoord=2),
        "occlusionTexture": gltf.image(images["ao"], "ao", **transform(rotation=0.5, texCoord=1)),
        "emissiveTexture": gltf.image(images["glow"], "glow", (CLAMP, MIRROR), texCoord=2),
        "emissiveFactor": [1, 1, 1],
    }
    return gltf.square(material, [UPRIGHT, UPRIGHT[:, ::-1], 1.5 * UPRIGHT - 0.25]), images


def expected_texels(x, y):
    """For `with_every_map` at a point of the square, worked out by hand: each map's image, column and row."""
    u, v = (x + 1) / 2, (1 - y) / 2
    wide_u, wide_v = 1.5 * u - 0.25, 1.5 * v - 0.25
    cos, sin = np.cos(0.5), np.sin(0.5)

    def clamp(place):
        return np.clip(place, 0, 1 - 1e-12)

    def mirror(place):
        return np.where(place < 0, -place, np.where(place > 1, 2 - place, place))

    places = {
        "base_color": ("base", v * 4, u * 3),
        "metallic": ("orm", mirror(2 * u - 0.4) * 5, clamp(1.5 * v - 0.2) * 4),
        "normal": ("normal", wide_u % 1 * 6, wide_v % 1 * 5),
        "occlusion": ("ao", (cos * v + sin * u) % 1 * 7, (cos * u - sin * v) % 1 * 6),
        "emissive": ("glow", clamp(wide_u) * 8, mirror(wide_v) * 7),
    }
    places["roughness"] = places["metallic"]
    return {name: (image, *np.floor(at).astype(int)) for name, (image, *at) in places.items()}
