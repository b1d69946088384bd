"""What estimators share: parameters, the fit loop, fitted models and their stored form."""
