"""Simulations of every verdict, with nothing to find and with a true effect. `make calibration` runs them."""
