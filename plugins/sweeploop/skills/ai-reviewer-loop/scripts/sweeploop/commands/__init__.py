"""One module per script: parse the arguments, call the library, return data."""
