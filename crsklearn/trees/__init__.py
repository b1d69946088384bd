"""Converting documents, by building a target or by selecting its values."""
