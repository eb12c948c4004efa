"""What is so: the session, and where each finding, reviewer, check and round stands."""
