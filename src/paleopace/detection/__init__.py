"""From a proxy record to dated terminations."""
