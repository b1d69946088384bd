"""The compiled task that builds a target, with its oracle."""
