"""NSP for language models.

`screen_views`, `outline`, `pages`, `search`, `reports` and `outcomes` turn screens, state and results into replies of a
few kilobytes. `tools` defines the tools and `toolbox` runs them, with `acting` behind the user's `consent`. `adapter`,
`mcp_server` and the command line are three ways in to that toolbox.
"""

from nsp_client.agents.adapter import NSPToolAdapter

__all__ = ["NSPToolAdapter"]
