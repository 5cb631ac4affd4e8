"""The viewers that drawing is timed in, each behind the same few calls.

All draw 1280x720 through EGL, lit, with no grid. pickview smooths edges by one pass over the picture, so
the peers use FXAA, which does the same. PyVista is also timed as it comes, with multisampling.
As a program, this takes a viewer's name, a model and a picture to write. Hence the late imports.
"""

import sys

SIZE = (1280, 720)


class F3d:
    def __init__(self, path):
        import f3d

        f3d.Log.set_verbose_level(f3d.Log.QUIET)
        self.engine = f3d.Engine.create_egl()
        self.engine.options["render.effect.antialiasing.mode"] = "fxaa"
        self.engine.window.size = SIZE
        self.engine.scene.add(str(path))

    def save(self, path):
        self.engine.window.render_to_image().save(str(path))

    def frame(self, camera, moving=False):
        own = self.engine.window.camera
        own.position, own.focal_point, own.view_up = camera.eye, camera.target, camera.up
        own.view_angle = camera.fov
        self.engine.window.render_to_image()  # Its only way to wait for a frame; the copy takes 2 ms.


class PyVista:
    multisampled = False

    def __init__(self, path):
        import pyvista

        pyvista.vtk_verbosity("off")
        self.plotter = pyvista.Plotter(off_screen=True, window_size=SIZE)
        self.actor = self.plotter.add_mesh(pyvista.read(path))
        if not self.multisampled:
            self.plotter.disable_anti_aliasing()
            self.plotter.renderer.UseFXAAOn()  # enable_anti_aliasing would supersample under EGL.
        self.plotter.show(auto_close=False)

    def save(self, path):
        self.plotter.screenshot(path)

    def frame(self, camera, moving=False):
        self.plotter.camera_position = camera.eye, camera.target, camera.up
        self.plotter.camera.view_angle = camera.fov
        self.plotter.renderer.ResetCameraClippingRange()
        self._render()

    def click(self, pixel):
        from vtkmodules.vtkRenderingCore import vtkCellPicker

        assert vtkCellPicker().Pick(pixel[0], SIZE[1] - pixel[1], 0, self.plotter.renderer)
        self.actor.prop.color = "orange"
        self._render()

    def _render(self):
        self.plotter.render_window.Render()
        self.plotter.render_window.WaitForCompletion()


class MultisampledPyVista(PyVista):
    multisampled = True


class Pickview:
    def __init__(self, path=None, scene=None):
        import viewer
        from viewer.app.offscreen import offscreen
        from viewer.drawing.renderer import Renderer

        self.scene = viewer.load(path) if scene is None else scene
        self._context = offscreen(SIZE)
        self.screen = self._context.__enter__()
        self.renderer, self.picker = Renderer(self.screen.ctx), viewer.Picker(self.scene)
        self.renderer.prepare(self.scene)

    def frame(self, camera, moving=False, **highlights):
        self.camera, target = camera, self.screen.framebuffer
        while (
            self.renderer.draw(target, self.scene, camera, SIZE, moving=moving, **highlights) and not moving
        ):
            pass
        self.screen.ctx.finish()

    def click(self, pixel):
        from viewer.scene.selection import Selection

        hit = self.picker.pick(self.camera, pixel, SIZE)
        self.frame(self.camera, selection=Selection.of("object", hit.object_id))


DRAWERS = {"pickview": Pickview, "F3D": F3d, "PyVista": PyVista, "PyVista multisampled": MultisampledPyVista}

if __name__ == "__main__":
    DRAWERS[sys.argv[1]](sys.argv[2]).save(sys.argv[3])
