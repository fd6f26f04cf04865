"""The feed formats."""
