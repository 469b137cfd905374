"""What the routes and commands call. Only this layer reads and writes the store."""
