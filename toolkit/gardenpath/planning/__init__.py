"""Before anyone is run: power for a design, and counterbalanced lists."""
