"""Takes snapshots of sources, and tells when one is known or unchanged."""
