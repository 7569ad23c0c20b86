"""What knows no model: batches, the fit loop, the shared E-step, tiles and shards, executors and vectors."""
