"""What goes into a Python app. `nsp launch` puts this folder on its PYTHONPATH."""
