"""The mathematics, a file per family, in the traced language. It knows no back end."""
