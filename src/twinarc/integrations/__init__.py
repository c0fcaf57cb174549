"""Front doors on ``Parser`` for other libraries. Each needs the extra of its name."""
