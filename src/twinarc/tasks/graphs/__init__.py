"""Enhanced dependencies and semantic graphs."""
