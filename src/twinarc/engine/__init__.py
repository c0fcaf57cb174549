"""One batch on one thread, with no files: text to words, and words to their annotation."""
