"""The questions a user asks, each a use of the evidence."""
