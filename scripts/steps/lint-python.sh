source "$(dirname "$0")/common.sh"

ruff check --quiet .
ruff format --quiet --check .
mypy
lint-imports >/dev/null || lint-imports
