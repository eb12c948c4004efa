"""What a repository says about its own checks. All of it is read as text, and nothing is run."""
