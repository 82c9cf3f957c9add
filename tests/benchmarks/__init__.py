"""Timings, as ratios to the peers that are present. `make bench` prints the table."""
