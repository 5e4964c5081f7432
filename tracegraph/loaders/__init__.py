"""The outside world as tables. Nothing here touches a store."""
