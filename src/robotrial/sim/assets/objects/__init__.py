"""Built-in objects. The catalogue lists every `Asset` that a module here defines."""
