"""Opening, saving, reloading and recovering the editor's document."""
