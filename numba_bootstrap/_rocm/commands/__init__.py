"""What only the commands and `compile_for` need."""
