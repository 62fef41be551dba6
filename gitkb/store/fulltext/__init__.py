"""A full-text index in SQLite, for English, Japanese and identifiers."""
