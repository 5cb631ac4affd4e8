"""What a query found: one hit, or arrays of them."""
