"""What the hooks decide: reading a shell line, and the rules for pushes and posts during a run."""
