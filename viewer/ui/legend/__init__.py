"""The legend of the field on display."""
