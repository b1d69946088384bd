"""The form of the targets, and writing predictions in it."""
