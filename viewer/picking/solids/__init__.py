"""Questions about whole parts: their size, their distance from each other, and what lies inside."""
