"""Losses, the empirical risk and the vicinal risk of a fitted model."""

from vrmlib.risk._losses import empirical_risk, point_losses
from vrmlib.risk._sampled import independent_phi as independent_phi
from vrmlib.risk._vicinal import VicinalRisk, vicinal_risk, vicinal_risks

__all__ = ["VicinalRisk", "empirical_risk", "point_losses", "vicinal_risk", "vicinal_risks"]
