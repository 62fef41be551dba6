"""Writes the knowledge base as a static web site, which needs neither a server nor a network."""
