"""Models as specimens: their own frame, the files beside them, and a folder of them as a study."""
