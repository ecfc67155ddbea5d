"""NSP for language models.

`outline`, `pages`, `search` and `reports` turn state and results into replies of a few kilobytes. `tools` defines the
tools and `toolbox` runs them, behind the user's consent. `adapter` and `mcp_server` are two ways in to that toolbox.
"""

from nsp_client.agents.adapter import NSPToolAdapter

__all__ = ["NSPToolAdapter"]
