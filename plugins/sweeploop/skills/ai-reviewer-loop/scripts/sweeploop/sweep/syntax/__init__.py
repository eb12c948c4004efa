"""Just enough parsing to compare code: tokens, brackets, statements and expressions."""
