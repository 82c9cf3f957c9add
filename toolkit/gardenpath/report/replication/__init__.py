"""The reports on the two papers. study/replication computes what they show."""
