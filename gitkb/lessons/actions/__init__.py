"""The operations that change the knowledge base, a module for each."""
