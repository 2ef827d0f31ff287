"""Work that is done once, when the user asks for it."""
