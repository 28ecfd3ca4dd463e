"""Distributions whose true and vicinal risks are known exactly."""

from vrmlib.problems._table_population import TablePopulation
from vrmlib.problems._two_gaussians import TwoGaussians
from vrmlib.problems._whole_class import LookupTables, RoundedThresholds, Trials

__all__ = ["LookupTables", "RoundedThresholds", "TablePopulation", "Trials", "TwoGaussians"]
