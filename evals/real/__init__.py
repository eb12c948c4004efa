"""Real bots' reviews of real pull requests, as pointers and labels. docs/sweep.md says what is measured."""
