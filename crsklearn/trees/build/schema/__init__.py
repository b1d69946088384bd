"""What the aligned examples show about the targets' form."""
