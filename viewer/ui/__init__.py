"""The overlay and the panels, in Dear ImGui."""
