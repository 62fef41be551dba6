"""What a vault holds: its pages, raws, baseline, index and lock."""
