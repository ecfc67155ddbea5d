"""Chromium and Electron: finding their tabs, and the relay that `nsp launch` puts in front of them."""
