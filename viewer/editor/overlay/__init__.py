"""What is shown over the scene, as plain data."""
