"""Finds what the wiki says to a question: `retrieval` gathers the candidates, and `ranking` orders them."""
