"""The clinic's server: it collects from devices, keeps the register, and shows what needs review."""
