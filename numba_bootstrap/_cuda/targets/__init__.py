"""A file for each CUDA target, with a subclass of `discovery/target.py`'s `CudaTarget`."""
