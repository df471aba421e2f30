"""How far a photograph's measurements can be trusted."""

from mscnet.field import Field
from mscnet.landmarks import Landmarks
from mscnet.maps import Maps
from mscnet.preprocessing import View


def estimate_quality(field: Field, view: View, maps: Maps, landmarks: Landmarks) -> float:
    """From 0 to 1: the network's mean confidence in the vessels that it found."""
    vessel = maps.in_frame("vessel")
    return float(vessel[vessel > maps.thresholds["vessel"]].mean())
