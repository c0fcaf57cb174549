"""The model format: its spec, folder, card and pieces, and where models are found."""
