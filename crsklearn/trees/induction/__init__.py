"""What the examples show before any training: alignments, the schema and spacing."""
