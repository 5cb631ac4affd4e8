"""Saving a report of the scene as the window shows it."""

from pathlib import Path

from viewer.editor.editor import Editor


def ask_to_save_report(editor: Editor) -> None:
    def write(path: Path) -> None:
        scene, view, title = editor.scene, editor.viewport, editor.document.title
        camera, size = view.camera, view.size
        editor.jobs.start(
            f"Saving {path.name}",
            lambda: editor.host.save_report(scene, path, camera, size, title),
            lambda _: editor.prompts.note(f"Saved {path.name}"),
        )

    editor.prompts.ask_where_to_save(
        "Save a report", editor.document.proposed("-report.html"), [".html", ".htm"], write
    )
