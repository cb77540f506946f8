"""Describes what a test can call, and the values that it can pass."""
