"""Reading the web: nothing here knows about vaults or pages."""
