"""Compiles the code that is loaded into apps into the wheel, so that its users need no compiler."""

import os
import sys
import sysconfig
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WheelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        # An editable install compiles at its first attach, so that it follows the sources.
        if version == "editable":
            return
        sys.path.insert(0, self.root)
        from nsp_server.probes.build import PLATFORM, BuildError

        # scripts/wheels builds for publication. Any other wheel is for the machine that builds it.
        is_published = "NSP_BUILD_FOR" in os.environ
        local = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        for module in sorted(Path(self.root, "nsp_server", "probes").glob("*/artifacts.py")):
            for artifact in import_module(f"nsp_server.probes.{module.parent.name}.artifacts").ARTIFACTS:
                try:
                    folder = artifact.ensure(Path(self._scratch.name))
                except BuildError as error:
                    if is_published:
                        raise
                    self.app.display_warning(f"{artifact.name} is left to be built at first attach. {error}")
                    continue
                build_data["force_include"][str(folder)] = f"nsp_server/probes/prebuilt/{folder.name}"
                build_data.update(pure_python=False, tag=f"py3-none-{PLATFORM.wheel_tag if is_published else local}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
