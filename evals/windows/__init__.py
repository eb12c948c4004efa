"""A whole loop on Windows Python, under Wine."""
