"""Events, records and the files they come from."""
