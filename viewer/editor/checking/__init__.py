"""The mesh check in the window: its findings are counted, coloured, selected and visited."""
