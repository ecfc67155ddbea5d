"""Solvers for MiniWoB++ (Liu et al., 2018, after Shi et al., 2017), whose pages come from its package on PyPI.

A solver gets the instruction and NSP's screen, and uses no selector, script or model.
"""

from tests.tasks.miniwob import clicking, forms, widgets  # noqa: F401
from tests.tasks.miniwob.hands import SOLVERS

__all__ = ["SOLVERS"]
