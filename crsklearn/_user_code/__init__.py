"""What programs and searches share: a user's code names their features as an episode runs."""
