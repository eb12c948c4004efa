"""What writes to GitHub or waits for it, each under its guards."""
