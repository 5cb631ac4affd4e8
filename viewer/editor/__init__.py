"""Selection, navigation, tools, actions and undo. Runs with no window."""
