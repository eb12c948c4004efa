"""From flagged code, the comment on it and its fix to a pattern, and from a pattern to likely siblings."""
