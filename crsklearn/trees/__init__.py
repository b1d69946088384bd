"""Learning to convert documents from examples."""
