"""Maps or masks -> a `VesselGraph`: skeleton, network, junctions, kinds, sub-pixel centerlines, directions."""

from mscnet.graph.vessel_graph import Junction, Segment, VesselGraph

__all__ = ["Junction", "Segment", "VesselGraph"]
