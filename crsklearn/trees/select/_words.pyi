"""Only other compiled modules use it."""
