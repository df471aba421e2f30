"""Pure functions from a vessel graph to numbers. `columns` names and defines them, and imports nothing heavy."""
