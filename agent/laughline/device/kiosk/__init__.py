"""The touch page. The server renders each screen; it talks to the listener, and never sees audio."""
