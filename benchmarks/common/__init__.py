"""Arguments, timing and memory, for all benchmarks."""
