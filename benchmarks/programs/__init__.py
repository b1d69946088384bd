"""Programs, searches and learning from rewards."""
