"""The texels of a hit, as rows of the readout."""

from viewer.editor.overlay.readout import Row
from viewer.picking.hits.hit import Hit
from viewer.scene.scene import Scene
from viewer.scene.shapes.material import COLOR_MAPS, SCALAR_MAPS, MapName

MAP_LABELS: dict[MapName, str] = {
    "base_color": "Base colour",
    "metallic": "Metallic",
    "roughness": "Roughness",
    "specular": "Specular",
    "glossiness": "Glossiness",
    "normal": "Normal map",
    "occlusion": "Occlusion",
    "emissive": "Emissive",
}


def texel_rows(scene: Scene, hit: Hit) -> list[Row]:
    """The first map's name, then each map's value, after its texel wherever that differs from the last."""
    rows: list[Row] = []
    last = None
    for name, label in MAP_LABELS.items():
        if (found := hit.texels.get(name)) is None:
            continue
        if last is None and found["texture"]:
            rows.append(("Texture", found["texture"]))
        if (place := "{} {} of {}x{}".format(*found["texel"], *found["size"])) != last:
            rows.append(("Texel", place))
        last = place
        red, green, blue, alpha = rgba = found["rgba"]
        if name in COLOR_MAPS:
            text = " ".join(map(str, rgba if name == "base_color" and alpha < 255 else rgba[:3]))
            rows.append((label, text, (red / 255, green / 255, blue / 255, 1.0)))
        elif name in SCALAR_MAPS:
            rows.append((label, f"{found['value']:.3f} ({round(255 * found['value'])})"))
        else:
            rows.append((label, " ".join(f"{each:z.3f}" for each in found["value"])))
    return rows
