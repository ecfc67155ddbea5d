"""What only Linux has. Importing it is safe on every system."""
