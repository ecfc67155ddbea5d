"""Node processes. However one is entered, it ends up running `agent.cjs`, and is read through that."""
