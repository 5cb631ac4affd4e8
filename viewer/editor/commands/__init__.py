"""What keys, menus and buttons run."""
