"""Old names."""

from vrmlib import bounds
from vrmlib.certification._certificate import loss_claim


class CappedLoss(bounds.CappedLoss):
    @property
    def claim(self) -> str:
        return loss_claim(self)
