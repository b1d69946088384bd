"""From words, feature dicts and arrays to the rows that taggers read."""
