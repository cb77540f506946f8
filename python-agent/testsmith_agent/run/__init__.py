"""Runs batches of tests, and records what each did."""
