"""Optional models that add a layer to a text, one module each."""
