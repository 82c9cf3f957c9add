"""Whole studies: from a TOML file to a report."""
