"""Large data, threads, shards, stored models and the build."""
