"""Each job reads a graph and gives the layers that it would replace. None touches a store."""
