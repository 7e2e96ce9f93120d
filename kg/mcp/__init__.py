"""The store for assistants, over the Model Context Protocol. It needs the `mcp` extra."""
