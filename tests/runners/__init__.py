"""Execute shader text and return exact float32 results. Nothing here imports noiseloom."""
