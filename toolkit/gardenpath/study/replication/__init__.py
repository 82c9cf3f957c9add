"""The two papers, replicated: the printed value, ours, and the difference."""
