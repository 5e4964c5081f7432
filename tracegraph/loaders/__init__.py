"""The loaders read a project's sources into tables. None of them touches a store."""
