"""An action, from its checks to its outcome."""
