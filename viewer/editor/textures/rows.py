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
        most, digits = 2 ** found["bits"] - 1, 3 if found["bits"] == 8 else 5
        if name in COLOR_MAPS:
            text = " ".join(map(str, rgba if name == "base_color" and alpha < most else rgba[:3]))
            rows.append((label, text, (red / most, green / most, blue / most, 1.0)))
        elif name in SCALAR_MAPS:
            rows.append((label, f"{found['value']:.{digits}f} ({round(most * found['value'])})"))
        else:
            rows.append((label, " ".join(f"{each:z.{digits}f}" for each in found["value"])))
    return rows
