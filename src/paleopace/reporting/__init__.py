"""Results and figures as one HTML page."""
