"""Keeps the subject from the machine, and the machine from the subject."""
