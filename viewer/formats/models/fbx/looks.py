"""ufbx's materials into plain ones. This runs in a child process."""

from dataclasses import replace
from typing import Any

from viewer.formats.models.fbx.binding import held, matrix_of
from viewer.formats.models.fbx.contents import FbxImage
from viewer.scene.shapes.material import MapName, Material, Wrap, srgb_color

_WRAPS: tuple[Wrap, Wrap] = ("repeat", "clamp")


def material_of(source: Any) -> tuple[Material, dict[MapName, FbxImage]]:
    base = source.pbr.base_color if source.pbr.base_color.texture else source.fbx.diffuse_color
    picture, alpha = _picture(base.texture), _opacity(source)
    color = None
    # A texture takes the place of the colour, and does not multiply it.
    if picture is None and source.pbr.base_color.has_value:
        color = srgb_color((*source.pbr.base_color.value_vec4[:3], alpha))
    elif alpha < 1:
        color = (1.0, 1.0, 1.0, alpha)
    masks = (source.pbr.opacity, source.fbx.transparency_color, source.fbx.transparency_factor)
    cut_out = picture and any(
        (mask := _picture(each.texture)) and mask.references == picture.references for each in masks
    )
    clear = alpha < 1 or cut_out
    material = Material(
        source.name or None, color, alpha_mode="blend" if clear else "opaque", hides_vertex_colors=True
    )
    factors, pictures = _lighting(source)
    if picture:
        pictures["base_color"] = picture
    return replace(material, **factors), pictures


def _lighting(source: Any) -> tuple[dict[str, Any], dict[MapName, FbxImage]]:
    """The factors as they stand where no map takes their place, and the maps."""
    pbr, factors = source.pbr, dict[str, Any]()
    slots: dict[MapName, Any] = {
        "normal": pbr.normal_map,
        "occlusion": pbr.ambient_occlusion,
        "emissive": pbr.emission_color,
    }
    if source.features.pbr.enabled:  # Otherwise these are guessed from Phong's shininess.
        slots |= {"metallic": pbr.metalness, "roughness": pbr.roughness}
        for name in ("metallic", "roughness"):
            if slots[name].has_value:
                factors[name] = _share(slots[name].value_vec4.x)
    if pbr.emission_color.has_value:
        strength = pbr.emission_factor.value_vec4.x if pbr.emission_factor.has_value else 1.0
        factors["emissive"] = tuple(_share(strength * each) for each in pbr.emission_color.value_vec4[:3])
    pictures = {name: picture for name, slot in slots.items() if (picture := _picture(slot.texture))}
    if "emissive" in pictures:
        factors.pop("emissive", None)
    return factors, pictures


def _share(value: float) -> float:
    return min(value, 1.0) if value > 0 else 0.0


def _opacity(source: Any) -> float:
    import ufbx

    factor, tint = source.fbx.transparency_factor, source.fbx.transparency_color
    if source.pbr.opacity.has_value:
        opacity = source.pbr.opacity.value_vec4.x
    elif prop := ufbx.find_prop(source.props, "Opacity"):
        opacity = prop.value_vec4.x
    else:
        opacity = 1 - factor.value_vec4.x * sum(tint.value_vec4[:3]) / 3 if factor.has_value else 1
    # Writers disagree on which end is clear, and none means a surface to vanish.
    return opacity if 0.01 < opacity < 1 else 1.0


def _picture(texture: Any) -> FbxImage | None:
    files = held(texture.file_textures) if texture else []
    if not files:
        return None
    file = files[0]
    names = (file.relative_filename, file.absolute_filename, file.filename)
    (a, b, _, c), (d, e, _, f) = matrix_of(file.texture_to_uv)[:2].tolist()
    return FbxImage(
        tuple(filter(None, names)) or (file.name,),
        bytes(file.content or b""),
        ((a, b, c), (-d, -e, 1 - f)),
        (_WRAPS[bool(file.wrap_u)], _WRAPS[bool(file.wrap_v)]),
    )
