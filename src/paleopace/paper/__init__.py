"""Feng & Bailer-Jones (2015) as a configuration of the analyses, and its claims."""
