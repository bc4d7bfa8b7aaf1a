"""Orbital elements, insolation and other series that may pace terminations."""
