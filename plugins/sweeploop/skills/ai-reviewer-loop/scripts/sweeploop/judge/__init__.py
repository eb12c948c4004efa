"""A second opinion on each finding. It only advises."""
