"""What a model predicts: annotation to target arrays, and score arrays back to annotation."""
