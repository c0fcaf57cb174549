"""What no reader takes. Each is far above real data, and is refused before memory runs out."""

LINE_CHARACTERS = 50_000_000  # where lines mean something; running text has no limit
SENTENCE_LINES = 100_000  # a parser's own limit is lower, but scoring and converting have none
NESTING = 100  # of JSON and XML
