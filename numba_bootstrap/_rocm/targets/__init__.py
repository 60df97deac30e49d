"""A file for each ROCm target, with a subclass of `target.py`'s `RocmTarget`."""
