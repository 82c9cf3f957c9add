"""Rebuilds the tables in norms/. Prediction never imports this package."""
