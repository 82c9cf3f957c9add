"""What each source says of each interpretation, and their posterior."""
