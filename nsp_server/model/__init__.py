"""State, values, keys, actions and errors as plain data: no I/O and no protobuf."""
