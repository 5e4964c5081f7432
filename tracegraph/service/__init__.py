"""Serves the graph: an HTTP API with a browser for people, and an MCP server for coding agents."""
