"""Judging annotation: scoring a model on a file, and reviewing a treebank."""
