"""Commands that add a section plane."""

from viewer.editor.editor import Editor


def add_section(editor: Editor, axis: int | None) -> None:
    """Along an axis, or on the picked face."""
    tool = editor.tools.section
    if editor.tools.current is not tool and (axis is not None or editor.hit):
        editor.use(tool)
    if axis is None:
        tool.add_on_face()
    else:
        tool.add_along(axis)


def add_section_through_hole(editor: Editor) -> None:
    if editor.tools.current is not editor.tools.section and editor.hit:
        editor.use(editor.tools.section)
    editor.tools.section.add_through_axis()
