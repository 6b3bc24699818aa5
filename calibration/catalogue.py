"""Every simulation. Those of a new study go in a module of their own, which is added here."""

from calibration import annotation, experiments, outputs, ratings, systems

MODULES = [systems, outputs, ratings, experiments, annotation]
SIMULATIONS = [simulation for module in MODULES for simulation in module.simulations()]
