"""Figures, tables and HTML. Nothing here computes a result."""
