"""Point clouds from scanners and surveys. A point's number is its place in the file."""
