"""One run: its state and result, scope, routing, frontiers and hosts."""
