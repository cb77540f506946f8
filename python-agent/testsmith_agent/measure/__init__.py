"""Measures any tool's suite in an experiment, with pytest, coverage.py and cosmic-ray."""
