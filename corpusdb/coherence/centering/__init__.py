"""Centering theory: ranking CF lists, and naming transitions. No input or output."""
