"""Says whether the lessons pay. `log.py` notes what happens, and `report.py` adds it up. No ranking reads either."""
