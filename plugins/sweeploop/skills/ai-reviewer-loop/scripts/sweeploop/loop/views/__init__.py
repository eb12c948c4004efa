"""What the reading commands print. Nothing here writes to GitHub."""
