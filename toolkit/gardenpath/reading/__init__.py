"""Raw exports, cleaning, design checks and the merge with predictors."""
