"""Results as people read them: terminal text and HTML."""
