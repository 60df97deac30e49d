"""Packages that use the GPU targets."""
