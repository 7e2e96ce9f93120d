"""The flow model in NumPy: what it reads off a flow, how it scores, and how it is measured."""
