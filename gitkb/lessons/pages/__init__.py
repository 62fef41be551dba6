"""How a lesson and its commit become the text of a page."""
