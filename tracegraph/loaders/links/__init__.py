"""The links that sources declare: in commit messages, fields of requirements and issues, code markers and tables."""
