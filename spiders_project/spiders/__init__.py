"""What produces rows."""
