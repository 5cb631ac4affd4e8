import json

from tests.formats.models.gltf.surfaces import Square

VIEW = ("--size", 800, 600, "--eye", 0, 0, 10, "--target", 0, 0, 0, "--ortho-height", 6)
RED, GREEN = [200, 20, 20, 255], [20, 180, 40, 255]


def test_the_inset_shows_the_texture_and_a_click_in_it_moves_the_hit(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    gltf = Square()
    gltf.square({"pbrMetallicRoughness": {"baseColorTexture": gltf.image([[RED, GREEN]] * 2, "halves")}})
    window = desktop.open(gltf.save(tmp_path / "flag.glb"), *VIEW, "--print-picks")
    assert window.pick(450, 350)["texels"]["base_color"]["rgba"] == GREEN
    window.wait(lambda: window.picture()[140, 100].tolist() == RED[:3], "the inset")
    window.click(100, 140)

    def copied_hit():
        window.keys("c")
        text = window.clipboard
        return text and (hit := json.loads(text))["point"][0] < 0 and hit

    texel = window.wait(copied_hit, "the hit to move")["texels"]["base_color"]
    assert (texel["texture"], texel["texel"], texel["rgba"]) == ("halves", [0, 0], RED)
    assert window.quit() == 0 and not window.errors
