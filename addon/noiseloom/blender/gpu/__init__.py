"""The recipe on the GPU: the viewport preview, and bakes."""
