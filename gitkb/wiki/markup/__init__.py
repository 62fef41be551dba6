"""The syntax of wiki pages, in English and Japanese."""
