"""Panels, menus and operators."""
