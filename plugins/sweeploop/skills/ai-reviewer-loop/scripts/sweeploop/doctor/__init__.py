"""The doctor: whether all that the loop needs is there. It changes nothing."""
