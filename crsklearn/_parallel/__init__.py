"""Training on shards, and predicting in threads or processes."""
