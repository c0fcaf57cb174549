"""The stages of a run: the network, and the segmenter."""
