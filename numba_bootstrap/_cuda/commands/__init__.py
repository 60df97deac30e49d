"""CUDA's part of `status()` and of the commands. A target loads without any of it."""
