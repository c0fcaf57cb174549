"""Lemmatisation."""
