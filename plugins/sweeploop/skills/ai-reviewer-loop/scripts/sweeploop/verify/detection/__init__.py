"""Where a project's checks can come from. `detect.propose` chooses among them."""
