"""Loads the plan's libraries, and links kernels without Numba's own linker."""
