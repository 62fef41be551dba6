"""What workers do: file tickets, gather evidence, run the sweeps and record what was learned."""
