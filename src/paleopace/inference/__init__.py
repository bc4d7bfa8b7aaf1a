"""From trigger times to likelihood, and from likelihood to evidence."""
