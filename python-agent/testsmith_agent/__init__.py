"""Runs and observes Python subjects for testsmith. It holds no search logic."""
