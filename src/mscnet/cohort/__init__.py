"""Many inputs: listing, workers, resuming and Dask.

The process that leads a run never imports NumPy or a model; its workers do.
"""

from mscnet.cohort.many import Failure, analyze_many

__all__ = ["Failure", "analyze_many"]
