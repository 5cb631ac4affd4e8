"""The panels, bars and dialogs."""
