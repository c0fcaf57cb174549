"""Tokens, sentences and multiword tokens, decided a character at a time."""
