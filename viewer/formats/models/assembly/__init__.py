"""What the readers share to turn a file's faces, parts and nodes into a scene."""
