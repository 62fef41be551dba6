"""What an exploration stands on: its folder, state, settings, sandboxes, logs and programs."""
