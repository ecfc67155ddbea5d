#!/usr/bin/env bash
# The newest Python that the probe supports, with the frameworks that its tests run.
source "$(dirname "$0")/common.sh"

conda_install python-newest python=3.14
python="$NSP_TEST_CACHE/python-newest/env/bin/python3.14"
[ -x "$python" ] || exit 0
uv pip install --quiet --python "$python" flask==3.1.2 uvicorn==0.38.0 gunicorn==23.0.0 pydantic==2.12.3 attrs==25.4.0 \
  numpy==2.3.4 pandas==2.3.3 PySide6-Essentials==6.10.1 django==5.2.7 pyftpdlib==2.1.0 Pyro5==5.16 supervisor==4.3.0 \
  fastapi==0.120.0
