"""Starting a run from a trained model."""
