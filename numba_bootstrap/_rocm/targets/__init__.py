"""A file for each ROCm target."""
