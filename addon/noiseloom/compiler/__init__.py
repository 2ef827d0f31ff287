"""A small traced language with derivatives. It knows no noise and no target."""
