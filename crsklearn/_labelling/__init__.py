"""What the estimators share that give each token or node a label."""
