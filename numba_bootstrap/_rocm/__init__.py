"""AMD's and Hygon's GPUs."""
