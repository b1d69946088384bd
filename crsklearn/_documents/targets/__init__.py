"""Reading targets, and writing predictions in their form."""
