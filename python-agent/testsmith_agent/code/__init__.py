"""Reads a module's source: its functions, branches and mutants, and the probes for them."""
