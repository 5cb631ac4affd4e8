"""pickview's picker inside your own moderngl-window program, with the pyrr matrices that you draw with."""

import moderngl
import moderngl_window
import numpy as np
from pyrr import matrix44

import viewer

VERTEX_SHADER = """
#version 330
uniform mat4 projection, view, model;
in vec3 position;
out vec3 in_view;
void main() {
    in_view = (view * model * vec4(position, 1)).xyz;
    gl_Position = projection * vec4(in_view, 1);
}
"""
FRAGMENT_SHADER = """
#version 330
uniform int picked;
in vec3 in_view;
out vec4 color;
void main() {
    float light = 0.3 + 0.7 * abs(normalize(cross(dFdx(in_view), dFdy(in_view))).z);
    color = vec4(light * (gl_PrimitiveID == picked ? vec3(1, 0.2, 0) : vec3(0.8)), 1);
}
"""

VERTICES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 0], [0, -1, 0], [0, 0, -1]], "f4")
TRIANGLES = np.array(
    [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]], "i4"
)


class OwnWindow(moderngl_window.WindowConfig):
    title, window_size, aspect_ratio = "Your own program - pickview", (800, 600), None

    def __init__(self, **options):
        super().__init__(**options)
        self.program = self.ctx.program(VERTEX_SHADER, FRAGMENT_SHADER)
        self.program["picked"] = -1
        columns = [(self.ctx.buffer(VERTICES), "3f", "position")]
        self.mesh = self.ctx.vertex_array(self.program, columns, self.ctx.buffer(TRIANGLES))
        self.model = matrix44.create_from_y_rotation(0.4) @ matrix44.create_from_translation([0.5, 0.0, 0.0])
        self.view = matrix44.create_look_at(np.array([0.0, 1.5, 4]), np.zeros(3), np.array([0.0, 1, 0]))

        self.picker = viewer.Picker(viewer.Mesh(VERTICES, TRIANGLES))

    @property
    def projection(self):
        return matrix44.create_perspective_projection(45, self.wnd.width / self.wnd.height, 0.1, 100)

    def on_render(self, time, frame_time):
        self.ctx.clear(0.1, 0.1, 0.12)
        self.ctx.enable(moderngl.DEPTH_TEST)
        for name in ("projection", "view", "model"):
            self.program[name].write(getattr(self, name).astype("f4"))
        self.mesh.render()

    def on_mouse_press_event(self, x, y, button):
        self.picker.scene[0].transform = self.model.T  # pyrr's matrices are for row vectors.
        camera = viewer.Camera.from_matrices(self.view, self.projection)  # This takes either kind.
        hit = self.picker.pick(camera, (x, y), self.wnd.size)
        self.program["picked"] = hit.triangle if hit else -1
        print(hit)


if __name__ == "__main__":
    moderngl_window.run_window_config(OwnWindow, args=["--window", "glfw"])
