"""Models: each turns parameter draws into trigger times."""
