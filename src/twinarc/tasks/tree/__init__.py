"""The basic dependency tree."""
