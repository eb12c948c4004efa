"""What `configure` does: naming, showing, editing and importing settings. docs/settings.md lists them."""
