"""The `crsklearn` command."""
