"""Asks ROCm's compiler libraries what they are, and what they can read."""
