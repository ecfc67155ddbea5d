"""Web apps that know nothing of NSP: a corpus of our own and third-party ones, each with a driver."""
