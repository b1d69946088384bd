"""Finding labelled spans in raw text, by any tagger."""
