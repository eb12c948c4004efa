"""The story of a pull request or a repository, as the JSON that the report's page is drawn from."""
