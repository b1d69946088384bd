"""Converting documents: the task of building a target tree from the leaves of a source."""
