"""Identifying a text's language, choosing its treebank, and noticing foreign text."""
