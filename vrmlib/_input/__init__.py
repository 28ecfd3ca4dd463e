"""Checks and rules for a user's rows, columns, weights, task and model."""
