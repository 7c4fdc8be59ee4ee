"""The listening loop, and what keeps it running unattended."""
