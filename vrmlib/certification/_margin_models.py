"""Old names."""

from vrmlib.certification._margin_geometry import check_first_fit as check_first_fit
