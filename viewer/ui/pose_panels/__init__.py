"""The timeline, and the panels for joints and morph targets."""
