"""What the history, the pages and the buffer hold now, and so what is pending."""
