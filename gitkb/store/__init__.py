"""What every feature stands on: config, files, pages, templates, the cache, transactions and lint."""
