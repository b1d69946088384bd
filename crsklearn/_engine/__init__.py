"""The engine between tasks and learners. It knows no particular one of either."""
