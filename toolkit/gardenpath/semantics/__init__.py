"""Thematic roles, plausibility and users' norms."""
