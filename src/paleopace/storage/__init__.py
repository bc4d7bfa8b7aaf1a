"""Results as JSON files, and back."""
