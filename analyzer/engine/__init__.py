"""Exact values of hands and rounds."""
