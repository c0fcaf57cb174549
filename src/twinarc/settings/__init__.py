"""All training settings, and the presets."""
