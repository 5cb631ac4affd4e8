"""Playing animations, and looking into skins."""
