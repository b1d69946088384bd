"""Documents as every task sees them: sources, targets, and the values that lead between them."""
