"""Every simulation. Those of a new study go in a module of their own, which is added here."""

from calibration import annotation, experiments, outputs, people, ratings, systems

MODULES = [systems, outputs, ratings, people, experiments, annotation]
SIMULATIONS = [simulation for module in MODULES for simulation in module.simulations()]
