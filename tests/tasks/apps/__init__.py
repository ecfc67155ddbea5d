"""One module for each app, which defines `APP`."""

from importlib import import_module
from pkgutil import iter_modules

NAMES = [module.name for module in iter_modules(__path__)]


def load(name):
    return import_module(f"{__name__}.{name}").APP
